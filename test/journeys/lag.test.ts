import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { awkward } from "../stand-in/stand-in.ts";
import { writesPlan } from "../world/script.ts";
import { gate, until } from "../world/until.ts";
import { command, forcePush, heldAt, landedTasks, openChecks } from "./implementing.ts";
import { aPlanInReview, aWorld } from "./journey.ts";
import { issue, oneTaskPlan } from "./sample.ts";

const planner = writesPlan(oneTaskPlan);
const green = { planfirst: "success", T1: "success", Verification: "success" };
const REQUEST_REVIEW = "POST /repos/{owner}/{repo}/pulls/{pull_number}/requested_reviewers";

test("while every read lags and every new token is refused, the flow ends with one of everything and no false alarm", async () => {
  const switches = { ...awkward, lagMs: 1_500, steadyLag: true };
  const world = await aPlanInReview({ switches, model: { planner } });
  const { github, maintainer, issue, pull, settled } = world;
  expect((await maintainer.pull(pull)).requested_reviewers.map(({ login }) => login)).toEqual(["maintainer"]);
  await maintainer.comment(pull, { on: "Colours.", body: 'Replace "Colours." with "Fonts."' });
  await settled();
  await maintainer.approve(pull);
  await settled();

  expect(await maintainer.verdicts(pull)).toEqual(green);
  expect(await landedTasks(world)).toEqual(["T1"]);
  expect(await maintainer.messages(pull)).toEqual([]);
  expect(await openChecks(world)).toEqual([]);
  expect((await maintainer.threads(pull)).map(({ comments }) => comments.length)).toEqual([2]);
  const made = (route: RegExp) =>
    github.requests.filter((each) => each.actor === "app" && each.status < 300 && route.test(each.route));
  expect([await maintainer.appComments(issue), await maintainer.appComments(pull)].flat()).toHaveLength(2);
  expect(made(/^POST .*issues.*comments$/)).toHaveLength(2);
  const checks = made(/^POST .*check-runs$/).map(({ body }) => `${body.head_sha} ${body.external_id}`);
  expect(checks).toEqual([...new Set(checks)]);
  // One for the sweep, one for the API and one for git.
  expect(made(/access_tokens$/)).toHaveLength(3);
  expect(github.requests.map(({ status }) => status)).toEqual(expect.arrayContaining([401, 403, 404]));
});

test("a label that no webhook told of is swept up, and a hand edit that no read shows yet can be approved", async () => {
  const switches = { ...awkward, lagMs: 1_000, steadyLag: true };
  const { github, maintainer, restart, settled } = await aWorld({ switches, model: { planner } });
  await restart({ meanwhile: () => maintainer.openIssue(issue.title, issue.body, ["plan first"]) });
  const pull = await maintainer.awaitPull(1);
  await settled();

  github.holdDeliveries();
  await maintainer.editPlan(pull, (text) => text.replace("Colours.", "Fonts."));
  await github.releaseDeliveries({ drop: true });
  await maintainer.approve(pull);
  await settled();
  expect(await maintainer.messages(pull)).toEqual([]);
  expect(await maintainer.verdicts(pull)).toEqual(green);
});

test("a deletion and a force-push that no webhook tells of are still noticed", async () => {
  const { held, implementer } = heldAt("T3");
  const world = await aPlanInReview({ switches: awkward, model: { implementer } });
  const { github, maintainer, pull, branch, settled } = world;
  const planned = (await maintainer.pull(pull)).head.sha;
  async function unheard(act) {
    github.holdDeliveries();
    await act();
    await github.releaseDeliveries({ drop: true });
    // An earlier read could show nothing new, and then only the next sweep would tell.
    await sleep(awkward.lagMs);
    await maintainer.say(world.issue, "Any news?");
    await settled({ despiteJobs: true });
  }
  await maintainer.approve(pull);
  await held.reached;
  await settled({ despiteJobs: true });

  await unheard(() => forcePush(world, planned));
  expect(await maintainer.status(pull)).toMatch(/T1.*Its commit was removed/);
  await unheard(() => maintainer.octokit.rest.git.deleteRef({ ...maintainer.at, ref: `heads/${branch}` }));
  expect(await maintainer.status(pull)).toMatch(/^### Ended/);
});

test("a workflow that changes on the default branch during planning does not stop the new branch", async () => {
  const held = gate();
  const { maintainer, settled } = await aWorld({
    files: { ".github/workflows/ci.yml": "name: Old\n" },
    model: { planner: (conversation) => held.pass().then(() => planner(conversation)) },
  });
  const number = await maintainer.openIssue(issue.title, issue.body, ["plan first"]);
  await held.reached;
  const head = await maintainer.push("main", { ".github/workflows/ci.yml": "name: New\n" });
  held.open();
  await settled();

  expect(await maintainer.messages(number)).toEqual([]);
  expect((await maintainer.commits(await maintainer.awaitPull(number))).map(({ parents }) => parents[0].sha)).toEqual([
    head,
  ]);
});

test("a refused review request is tried again, then shown with its next move, which works", async () => {
  const world = await aWorld({ model: { planner } });
  const { github, maintainer, settled } = world;
  github.faults.failNext({ route: REQUEST_REVIEW, status: 422, times: 6 });
  const number = await maintainer.openIssue(issue.title, issue.body, ["plan first"]);
  await settled();
  const pull = await maintainer.awaitPull(number);
  expect(github.requests.filter(({ route }) => route === REQUEST_REVIEW)).toHaveLength(5);
  expect(await maintainer.status(pull)).toMatch(/Left undone.*refused to request a review.*`\/plan resume`/s);

  await command({ ...world, pull }, "/plan resume");
  expect((await maintainer.pull(pull)).requested_reviewers).toHaveLength(1);
  expect(await maintainer.status(pull)).not.toContain("Left undone");
});

test("a webhook that cannot be redelivered is named in the status", async () => {
  const world = await aPlanInReview({ env: { PLANFIRST_SWEEP_SECONDS: "1" }, model: { planner } });
  const { github, maintainer, pull } = world;
  github.hub.webhookUrl = `${world.url}/nowhere`;
  await maintainer.say(pull, "Looks fine so far.");

  const status = await until(
    "the loss is shown",
    async () => /Left undone.*/s.exec(await maintainer.status(pull))?.[0],
  );
  expect(status).toMatch(/`issue_comment.created`.*never arrived.*do that again/);
});

test("each way of saying that the app is too fast costs a pause, and nothing else", async () => {
  const world = await aPlanInReview({ model: { planner } });
  const { github, maintainer, pull, settled } = world;
  const headers = { "retry-after": "1" };
  const replies = "POST /repos/{owner}/{repo}/pulls/{pull_number}/comments/{comment_id}/replies";
  for (const limit of ["abuse detection", "submitted too quickly"])
    github.faults.failNext({ route: replies, limit, headers });
  for (const limit of ["RATE_LIMIT", "RATE_LIMITED"])
    github.faults.failNext({ route: "POST /graphql", limit, headers });
  await maintainer.comment(pull, { on: "Colours.", body: "Why not?" });
  await settled();

  expect(github.requests.filter(({ route }) => route === replies).map(({ status }) => status)).toEqual([403, 422, 201]);
  expect((await maintainer.threads(pull)).map(({ comments }) => comments.length)).toEqual([2]);
});
