import { expect, test } from "vitest";
import { anIssue, inReview, look, time, withSnapshot } from "../facts.ts";

const issue = { title: "Add a banner", body: "", author: "maintainer" };

const labelled = (label: string, rest = {}) => ({
  id: `labelled ${label}`,
  event: { kind: "labelled", by: "maintainer", at: time(5), label, issue, ...rest },
});

const commented = (commentId: number, body: string) => ({
  id: `commented ${commentId}`,
  event: { kind: "commented", by: "maintainer", at: time(5), commentId, url: "", body, issue },
});

const withIssue = (facts, change) => withSnapshot(facts, { issue: { ...facts.snapshot.issue, ...change } });

test.each([
  ["plan first", true],
  ["PLAN FIRST", true],
  ["Plan-First", true],
  ["plan_first", true],
  ["plan", false],
  ["plan first later", false],
])("whether the label %j starts a run: %s", (label, starts) => {
  const { inbox } = look(withIssue(anIssue(), { labels: [label] }), [labelled(label)]);
  expect(inbox.next !== null).toBe(starts);
});

test("a label that has come off again starts nothing", () => {
  const { inbox } = look(withIssue(anIssue(), { labels: [] }), [labelled("plan first")]);
  expect(inbox).toMatchObject({ next: null, notices: [] });
});

test.each([
  ["issue-closed", withIssue(anIssue(), { open: false })],
  ["empty-repository", withSnapshot(anIssue(), { defaultBranch: null })],
])("a request that cannot be met is answered with its cause: %s", (kind, facts) => {
  expect(look(facts, [labelled("plan first")]).inbox).toMatchObject({ next: null, notices: [{ says: { kind } }] });
});

test("requests made at once give one run with everyone's constraints", () => {
  const requests = [labelled("plan first"), commented(1, "/plan No Redis."), commented(2, "/plan Keep the API.")];
  expect(look(anIssue(), requests).inbox.next.command.constraints).toBe("No Redis.\n\nKeep the API.");
});

test.each(["plan first", "Plan-First"])("the label, taken off unseen and put on as %j, starts afresh", (label) => {
  const { run, inbox } = look(withIssue(inReview(), { labels: [label] }), [labelled(label)]);
  expect([run.intent.ending.cause, inbox.next.label]).toEqual(["label-removed", label]);
});

test.each([
  ["a second spelling beside the first", ["plan first", "plan-first"], labelled("plan-first")],
  ["the webhook of the run's own label", ["plan first"], labelled("plan first", { at: time(0) })],
  ["an outsider's label", ["plan first"], labelled("plan first", { by: "outsider" })],
])("%s leaves a run alone", (_, labels, delivery) => {
  const { run, inbox } = look(withIssue(inReview(), { labels }), [delivery]);
  expect([run.intent.ending, inbox.next]).toEqual([null, null]);
});
