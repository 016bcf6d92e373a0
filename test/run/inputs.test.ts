import { expect, test } from "vitest";
import { newInputs } from "../../src/run/inputs.ts";
import { commentOnLine, inReview, look, review, time, withPull } from "./facts.ts";

const kindsIn = (facts) => newInputs(facts, [], facts.snapshot).map(({ kind }) => kind);

function withComment(facts, change) {
  const threads = facts.snapshot.pull.threads.map((thread) => ({
    ...thread,
    comments: thread.comments.map((comment) => ({ ...comment, ...change })),
  }));
  return withPull(facts, { threads });
}

test.each(["app", "other-bot"])("a comment from %s is no input", (from) => {
  expect(kindsIn(withComment(commentOnLine(inReview(), "Why?"), { from }))).toEqual([]);
});

test("a comment is an input once, and again after an edit that ends in the same words", () => {
  const seen = look(commentOnLine(inReview(), "Why?"));
  expect(kindsIn(seen)).toEqual([]);
  expect(kindsIn(withComment(seen, { editedAt: time(9) }))).toEqual(["feedback"]);
});

test("a comment waits for the snapshot that shows its review", () => {
  expect(kindsIn(withComment(commentOnLine(inReview(), "Why?"), { reviewId: 99 }))).toEqual([]);
});

test("within one second, a review's words come before its verdict and after an earlier one's", () => {
  const facts = review(review(inReview(), "approved"), "changes_requested", { body: "Wait." });
  const reviews = facts.snapshot.pull.reviews.map((each) => ({ ...each, createdAt: time(5) }));
  expect(kindsIn(withPull(facts, { reviews }))).toEqual(["approval", "feedback", "change-request"]);
});
