import { expect, test } from "vitest";
import { taskOf, writesFiles, writesPlan } from "../world/script.ts";
import { gate } from "../world/until.ts";
import { anApprovedPlan, aPlanInReview, aWorld } from "./journey.ts";
import { oneTaskPlan, plan, issue as sample, solutions } from "./sample.ts";

const setPull = ({ maintainer: { octokit, at }, pull }, state: string) =>
  octokit.rest.pulls.update({ ...at, pull_number: pull, state });
const setIssue = ({ maintainer: { octokit, at }, issue }, state: string) =>
  octokit.rest.issues.update({ ...at, issue_number: issue, state });
const unlabel = ({ maintainer: { octokit, at }, issue }) =>
  octokit.rest.issues.removeLabel({ ...at, issue_number: issue, name: "plan first" });
const deleteBranch = ({ maintainer: { octokit, at }, branch }) =>
  octokit.rest.git.deleteRef({ ...at, ref: `heads/${branch}` });
const merge = ({ maintainer: { octokit, at }, pull }, merge_method: string) =>
  octokit.rest.pulls.merge({ ...at, pull_number: pull, merge_method });
const label = ({ maintainer, issue }) => maintainer.label(issue);

test.each([
  { cause: "maintainer quit it", end: ({ maintainer, pull }) => maintainer.say(pull, "/plan quit"), again: label },
  { cause: "its pull request was closed", end: (world) => setPull(world, "closed"), again: label },
  { cause: "its branch was deleted", end: deleteBranch, again: label },
  { cause: "the label was removed", end: unlabel, again: label },
  {
    cause: "the issue was closed",
    end: (world) => setIssue(world, "closed"),
    again: (world) => setIssue(world, "open").then(() => world.maintainer.say(world.issue, "/plan")),
  },
])("when $cause, a plan is closed, and starting again gives a new branch with no old approval", async (way) => {
  const world = await aPlanInReview({ settings: "approvals: 2\n" });
  const { maintainer, reviewer, issue, pull, settled, conversations } = world;
  await maintainer.approve(pull);
  await settled();

  await way.end(world);
  await settled();
  expect((await maintainer.pull(pull)).state).toBe("closed");
  expect(await maintainer.status(issue)).toContain(`This run ended because ${way.cause}.`);
  expect(await maintainer.status(pull)).toMatch(/^### Ended/);

  await way.again(world);
  await settled();
  const next = await maintainer.awaitPull(issue);
  await reviewer.approve(next);
  await settled();
  expect((await maintainer.pull(next)).head.ref).toBe("planfirst/1-add-a-banner-2");
  expect(await maintainer.status(next)).toContain("1 of 2 approvals (reviewer)");
  expect(conversations("implementer")).toEqual([]);
});

test("a run that ends while the planner works leaves no branch and no pull request", async () => {
  const held = gate();
  const world = await aWorld({ model: { planner: (each) => held.pass().then(() => writesPlan(plan)(each)) } });
  const { maintainer, settled, writes } = world;
  const issue = await maintainer.openIssue(sample.title, sample.body, ["plan first"]);
  await held.reached;

  await unlabel({ maintainer, issue });
  await settled();
  held.open();
  await settled();

  expect(await maintainer.appComments(issue)).toEqual([expect.stringContaining("the label was removed")]);
  expect(writes().filter(({ route }) => /\/(git|pulls)\b/.test(route))).toEqual([]);
});

test("a pull request that was closed stays ended, even if it is reopened before the app has looked", async () => {
  const world = await aPlanInReview();
  const { github, maintainer, pull, settled, conversations } = world;

  github.holdDeliveries();
  await setPull(world, "closed");
  await setPull(world, "open");
  await maintainer.approve(pull);
  await github.releaseDeliveries();
  await settled();

  expect((await maintainer.pull(pull)).state).toBe("open");
  expect(await maintainer.verdicts(pull)).toEqual({ planfirst: "cancelled" });
  expect(conversations("implementer")).toEqual([]);
});

/** T1 is on the branch, and the model is still at work on T2. */
async function halfBuilt() {
  const held = gate();
  const world = await aPlanInReview({
    model: {
      planner: writesPlan(
        plan.replace("test/frame.test.js`\n- Estimate", "test/frame.test.js`\n- Depends on: T1\n- Estimate"),
      ),
      async implementer(conversation) {
        if (taskOf(conversation) === "T2") await held.pass();
        return writesFiles(solutions[taskOf(conversation)]);
      },
    },
  });
  await world.maintainer.approve(world.pull);
  await held.reached;
  await world.settled({ despiteJobs: true });
  return { ...world, held };
}

test("a pull request with code is handed over with a list of what is unfinished, and gets no further commit", async () => {
  const world = await halfBuilt();
  const { maintainer, pull, held, settled } = world;

  await unlabel(world);
  await settled();
  held.open();
  await settled();

  const [handover, ...others] = await maintainer.messages(pull);
  expect(handover).toMatch(/^@maintainer .*is yours now.*Not finished.*T2.*T3/s);
  expect(handover).not.toContain("T1");
  expect(others).toEqual([]);
  expect(await maintainer.pull(pull)).toMatchObject({ state: "open", commits: 2 });
  const { T1, ...unfinished } = await maintainer.verdicts(pull);
  expect([T1, ...new Set(Object.values(unfinished))]).toEqual(["success", "cancelled"]);
});

test("deleting the branch in the middle of the work leaves no check open, and the branch does not come back", async () => {
  const world = await halfBuilt();
  const { maintainer, pull, held, settled } = world;
  const { head } = await maintainer.pull(pull);

  await deleteBranch(world);
  await settled();
  held.open();
  await settled();

  const checks = Object.values(await maintainer.checksOn(head.sha));
  expect(new Set(checks.map(({ status }) => status))).toEqual(new Set(["completed"]));
  expect(await maintainer.status(pull)).toMatch(/branch was deleted.*Not finished.*T2/s);
  const branches = await maintainer.octokit.rest.git.listMatchingRefs({ ...maintainer.at, ref: "heads/planfirst" });
  expect(branches.data).toEqual([]);
});

test.each([
  { how: "merging", finish: (world) => merge(world, "merge") },
  {
    how: "squashing and deleting the branch",
    finish: (world) => merge(world, "squash").then(() => deleteBranch(world)),
  },
])("$how leaves verified work with its summary and its green checks", async ({ finish }) => {
  const world = await anApprovedPlan({ model: { planner: writesPlan(oneTaskPlan) } });
  const { github, maintainer, pull, settled } = world;
  const { body } = await maintainer.pull(pull);

  github.holdDeliveries();
  await finish(world);
  await github.releaseDeliveries();
  await settled();

  expect((await maintainer.pull(pull)).body).toBe(body);
  expect(await maintainer.verdicts(pull)).toEqual({ planfirst: "success", T1: "success", Verification: "success" });
  expect(await maintainer.status(pull)).toMatch(
    /^### Ended\n\nThis run ended because its pull request was merged\.\n\n<!--/,
  );
  expect(await maintainer.messages(pull)).toEqual([]);
});
