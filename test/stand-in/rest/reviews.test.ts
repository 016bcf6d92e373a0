import { expect, test } from "vitest";
import { aGitHub, numbered, refusal, textOf } from "../fixture.ts";

const SUBMITTED = "pull_request_review.submitted";
const COMMENTED = "pull_request_review_comment.created";
const onLine = (line: number, more = {}) => ({ path: "plan.md", line, body: `On ${line}`, ...more });

async function aReviewedPull(files?: Record<string, string>) {
  const github = await aGitHub();
  const opened = await github.aPull(files);
  github.newEvents();
  const comments = async () => (await github.app.pulls.listReviewComments(opened.pull)).data;
  const reviews = async () => (await github.app.pulls.listReviews(opened.pull)).data;
  return { ...github, ...opened, comments, reviews };
}

test("a pending review is silent and hidden, then gives one event and one for each comment", async () => {
  const { reviewer, pull, newEvents, comments, reviews, lastPayload } = await aReviewedPull();
  const review_id = (await reviewer.pulls.createReview({ ...pull, comments: [onLine(1), onLine(2)] })).data.id;
  expect([newEvents(), await comments(), await reviews()]).toEqual([[], [], []]);
  await expect(reviewer.pulls.createReview(pull)).rejects.toMatchObject(refusal(422, "one pending review"));
  await reviewer.pulls.submitReview({ ...pull, review_id, event: "REQUEST_CHANGES" });
  expect(newEvents()).toEqual([SUBMITTED, COMMENTED, COMMENTED]);
  expect(lastPayload("pull_request_review").review).toMatchObject({ state: "changes_requested", body: null });
  expect(await reviews()).toMatchObject([{ state: "CHANGES_REQUESTED" }]);
  expect((await reviewer.pulls.listCommentsForReview({ ...pull, review_id })).data[0]).not.toHaveProperty("line");
});

test("a lone comment or reply makes a bodiless review, and a reply must target the first comment", async () => {
  const { app, reviewer, pull, head, newEvents, reviews } = await aReviewedPull();
  const first = (await reviewer.pulls.createReviewComment({ ...pull, commit_id: head, ...onLine(3) })).data;
  const reply = (comment_id: number) => app.pulls.createReplyForReviewComment({ ...pull, comment_id, body: "Done" });
  const second = (await reply(first.id)).data;
  expect(second).toMatchObject({ in_reply_to_id: first.id, line: 3 });
  await expect(reply(second.id)).rejects.toMatchObject(refusal(422));
  expect(newEvents()).toEqual([SUBMITTED, COMMENTED, SUBMITTED, COMMENTED]);
  expect(await reviews()).toMatchObject(Array(2).fill({ state: "COMMENTED", body: "" }));
});

test("anyone but the author can approve", async () => {
  const { app, outsider, pull } = await aReviewedPull();
  await expect(app.pulls.createReview({ ...pull, event: "APPROVE" })).rejects.toMatchObject(refusal(422, "your own"));
  expect((await outsider.pulls.createReview({ ...pull, event: "APPROVE" })).data.state).toBe("APPROVED");
});

test("a comment must be on lines that the diff shows, or its whole review is refused", async () => {
  const { reviewer, pull, head, reviews, comments } = await aReviewedPull({
    "src/long.txt": textOf(numbered(30).with(14, "new")),
  });
  const path = "src/long.txt";
  const review = (...list: object[]) => reviewer.pulls.createReview({ ...pull, event: "COMMENT", comments: list });
  for (const wrong of [
    { path, line: 11 },
    { path, line: 13, start_line: 14 },
    { path: "README.md", line: 1 },
  ]) {
    await expect(review(onLine(15, { path }), { ...wrong, body: "No" })).rejects.toMatchObject(refusal(422));
    await expect(
      reviewer.pulls.createReviewComment({ ...pull, ...wrong, commit_id: head, body: "No" }),
    ).rejects.toMatchObject(refusal(422));
  }
  expect(await reviews()).toEqual([]);
  await review(onLine(15, { path, side: "LEFT" }), { path, position: 5, body: "By position" });
  expect(await comments()).toMatchObject([
    { side: "LEFT", line: 15, diff_hunk: expect.stringMatching(/^@@ .*\n-line 15$/s) },
    { side: "RIGHT", line: 15, diff_hunk: expect.stringMatching(/\n\+new$/) },
  ]);
});

test("a comment moves with its lines, and is outdated once one of them changes", async () => {
  const { reviewer, pull, head, commit, comments } = await aReviewedPull();
  const list = [onLine(2), onLine(5), onLine(6, { start_line: 4 }), onLine(10, { start_line: 9 })];
  await reviewer.pulls.createReview({ ...pull, event: "COMMENT", comments: list });
  const next = await commit("plan", { "plan.md": textOf(["above", ...numbered(10).with(4, "changed")]) });
  expect(await comments()).toMatchObject([
    { line: 3, original_line: 2, commit_id: next, original_commit_id: head },
    { line: null, position: null, original_line: 5, commit_id: head },
    { line: null, start_line: null, original_start_line: 4 },
    { line: 11, start_line: 10 },
  ]);
});

test("a review of an older commit keeps that commit and its lines", async () => {
  const { reviewer, pull, head, commit, comments, headOf } = await aReviewedPull();
  await commit("plan", { "plan.md": textOf(numbered(5)) });
  const review = (commit_id: string) =>
    reviewer.pulls.createReview({ ...pull, commit_id, event: "APPROVE", comments: [onLine(9)] });
  expect((await review(head)).data.commit_id).toBe(head);
  expect(await comments()).toMatchObject([{ line: null, original_line: 9 }]);
  await expect(review(await headOf("trunk"))).rejects.toMatchObject(refusal(422, "not part of the pull request"));
});

test("only a standing verdict can be dismissed, by a writer, where the branch allows it", async () => {
  const { standIn, app, reviewer, outsider, pull } = await aReviewedPull();
  const review = async (event: string) => (await reviewer.pulls.createReview({ ...pull, event, body: "Text" })).data.id;
  const dismiss = (review_id: number, by = app) => by.pulls.dismissReview({ ...pull, review_id, message: "Recorded" });
  const approval = await review("APPROVE");
  await expect(dismiss(await review("COMMENT"))).rejects.toMatchObject(refusal(422, "commented"));
  await expect(dismiss(approval, outsider)).rejects.toMatchObject(refusal(403));
  standIn.faults.refuseDismissals = 422;
  await expect(dismiss(approval)).rejects.toMatchObject(refusal(422, "not allowed"));
  standIn.faults.refuseDismissals = false;
  await dismiss(approval);
  await expect(dismiss(approval)).rejects.toMatchObject(refusal(422, "dismissed"));
});

test("a push leaves an approval alone, unless a switch re-points or dismisses it", async () => {
  const { standIn, reviewer, pull, head, commit, reviews, newEvents } = await aReviewedPull();
  await reviewer.pulls.createReview({ ...pull, event: "APPROVE" });
  await commit("plan", { a: "1" });
  expect(await reviews()).toMatchObject([{ state: "APPROVED", commit_id: head }]);
  standIn.faults.repointApprovals = true;
  const moved = await commit("plan", { a: "2" });
  expect(await reviews()).toMatchObject([{ state: "APPROVED", commit_id: moved }]);
  standIn.faults.dismissStaleApprovals = true;
  await commit("plan", { a: "3" });
  expect(await reviews()).toMatchObject([{ state: "DISMISSED" }]);
  expect(newEvents().at(-1)).toBe("pull_request_review.dismissed");
});
