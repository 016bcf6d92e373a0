import { expect, test } from "vitest";
import { writesPlan } from "../world/script.ts";
import { aPlanInReview } from "./journey.ts";
import { oneTaskPlan } from "./sample.ts";

const model = { planner: writesPlan(oneTaskPlan) };

test("the app's own webhooks, a replay of all of them and a restart cause no write and no model call", async () => {
  const world = await aPlanInReview({ model });
  const { github, maintainer, outsider, pull, settled, restart, writes, conversations } = world;
  async function expectReplayToDoNothing() {
    await settled();
    const before = [writes().length, world.model.requests.length];
    await github.redeliverAll();
    await settled();
    await restart();
    await github.redeliverAll();
    // Makes the app look again, and gives it nothing to do.
    await outsider.say(pull, "Watching this.");
    await settled();
    expect([writes().length, world.model.requests.length]).toEqual(before);
  }

  await maintainer.say(pull, "/plan status");
  await maintainer.comment(pull, { on: "Colours.", body: 'Replace "Colours." with "Fonts."' });
  await expectReplayToDoNothing();
  await maintainer.approve(pull, { body: "Keep it short." });
  await expectReplayToDoNothing();

  expect([conversations("reviser").length, conversations("implementer").length]).toEqual([1, 1]);
});

test("two approvals at once, each delivered twice, start the work once", async () => {
  const { github, maintainer, reviewer, pull, settled, conversations } = await aPlanInReview({ model });

  github.holdDeliveries();
  await Promise.all([maintainer.approve(pull), reviewer.approve(pull)]);
  await github.releaseDeliveries({ duplicate: true, concurrent: true });
  await settled();

  expect(conversations("implementer")).toHaveLength(1);
  expect(await maintainer.commits(pull)).toHaveLength(2);
  expect((await maintainer.reviews(pull)).map(({ state }) => state)).toEqual(["DISMISSED", "DISMISSED"]);
  expect(await maintainer.messages(pull)).toEqual([]);
});

test("feedback whose webhooks were lost is found, and a write that succeeds behind a 502 appears once", async () => {
  const { github, maintainer, pull, settled, restart } = await aPlanInReview({ model });
  for (const route of [
    "POST /repos/{owner}/{repo}/pulls/{pull_number}/comments/{comment_id}/replies",
    "POST /repos/{owner}/{repo}/issues/{issue_number}/comments",
  ]) {
    github.faults.failNext({ route, status: 502, afterWrite: true });
  }

  const comments = [{ on: "Colours.", body: 'Replace "Colours." with "Fonts."' }];
  await restart({ meanwhile: () => maintainer.review(pull, "COMMENT", { body: "Is that all?", comments }) });
  await settled();

  expect(github.requests.filter(({ status }) => status === 502)).toHaveLength(2);
  expect(await maintainer.threads(pull)).toEqual([
    { resolved: true, comments: [expect.any(String), expect.stringContaining("**Changed** in ")] },
  ]);
  expect(await maintainer.messages(pull)).toEqual([expect.stringContaining("**Answered.**")]);
});
