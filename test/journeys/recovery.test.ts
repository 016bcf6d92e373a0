import { expect, test } from "vitest";
import { fail } from "../scripted-model/replies.ts";
import { behindRelay } from "../world/relay.ts";
import { attemptOf, taskOf, writesPlan } from "../world/script.ts";
import { until } from "../world/until.ts";
import { click, command, heldAt, implementerWith, landedTasks, openChecks } from "./implementing.ts";
import { anApprovedPlan, aPlanInReview, aWorld } from "./journey.ts";
import { issue, oneTaskPlan } from "./sample.ts";

const planner = writesPlan(oneTaskPlan);
const green = { planfirst: "success", T1: "success", Verification: "success" };

test("a webhook that was acknowledged is acted on, although the process is killed right after", async () => {
  const world = await aWorld({ ownProcess: true });
  const { github, maintainer, restart, settled } = world;
  const relay = await behindRelay(world);
  await until("the sweep is over", () => world.server().log().includes("Swept GitHub"));
  const number = await maintainer.openIssue(issue.title, issue.body, []);
  await settled();

  // The first process never gets to read the issue. And a sweep would find a label, but finds no command.
  const read = relay.hold(/^POST \/graphql/);
  await maintainer.say(number, "/plan");
  await Promise.all([read.reached, github.settled()]);
  await restart({ signal: "SIGKILL" });
  await maintainer.awaitPull(number);
  await settled();

  expect(await maintainer.pulls()).toHaveLength(1);
});

test("a process that is killed in mid-task costs that one job, and a replay of every webhook costs nothing", async () => {
  const { held, implementer } = heldAt("T3");
  const world = await aPlanInReview({ ownProcess: true, model: { implementer } });
  const { github, maintainer, model, pull, restart, settled, writes, conversations } = world;
  await maintainer.approve(pull);
  await held.reached;

  await restart({ signal: "SIGKILL", meanwhile: async () => held.open() });
  await settled();

  expect(conversations("implementer").map(taskOf).sort()).toEqual(["T1", "T2", "T3", "T3"]);
  expect(conversations("implementer").map(attemptOf)).toEqual([1, 1, 1, 1]);
  expect((await landedTasks(world)).sort()).toEqual(["T1", "T2", "T3"]);
  expect((await maintainer.verdicts(pull)).planfirst).toBe("success");
  expect(await openChecks(world)).toEqual([]);

  const before = [writes().length, model.requests.length];
  await restart();
  await github.redeliverAll();
  await settled();
  expect([writes().length, model.requests.length]).toEqual(before);
});

test("a plan edit made while the server was down is found, and the old work does not land on it", async () => {
  const { held, implementer } = heldAt("T1");
  const world = await aPlanInReview({ ownProcess: true, model: { planner, implementer } });
  const { maintainer, pull, restart, settled } = world;
  await maintainer.approve(pull);
  await held.reached;
  await settled({ despiteJobs: true });

  await restart({
    signal: "SIGKILL",
    async meanwhile() {
      await maintainer.editPlan(pull, (text) => text.replace("into capitals", "into small letters"));
      held.open();
    },
  });
  await settled();

  expect(await landedTasks(world)).toEqual([]);
  expect(await maintainer.verdicts(pull)).toEqual({ planfirst: "action_required" });
  expect(await openChecks(world)).toEqual([]);
});

test("expired tokens and replies lost after a write cost no attempt, and make nothing twice", async () => {
  const { held, implementer } = heldAt("T1");
  const world = await aPlanInReview({ model: { planner, implementer } });
  const { github, maintainer, pull, settled, conversations } = world;
  await maintainer.approve(pull);
  await held.reached;
  await settled({ despiteJobs: true });

  github.faults.expireTokens();
  for (const write of [
    { route: "POST /graphql", holding: "updateRefs" },
    { route: "POST /repos/{owner}/{repo}/check-runs" },
  ]) {
    github.faults.failNext({ ...write, status: 502, afterWrite: true });
  }
  held.open();
  await settled();

  expect(github.requests.filter(({ status }) => status === 502)).toHaveLength(2);
  expect(conversations("implementer")).toHaveLength(1);
  expect(await landedTasks(world)).toEqual(["T1"]);
  expect(await maintainer.verdicts(pull)).toEqual(green);
  expect(await maintainer.messages(pull)).toEqual([]);
  const ref = (await maintainer.pull(pull)).head.sha;
  const { data } = await maintainer.octokit.rest.checks.listForRef({ ...maintainer.at, ref, filter: "all" });
  expect(data.check_runs).toHaveLength(3);
  expect(await openChecks(world)).toEqual([]);
});

test("a ruleset that refuses the commit is named, and the verified work lands once it is lifted", async () => {
  const world = await aPlanInReview({ model: { planner } });
  const { github, maintainer, pull, settled, conversations } = world;
  github.faults.rejectRefUpdates = true;
  await maintainer.approve(pull);
  await settled();

  expect(await maintainer.messages(pull)).toEqual([expect.stringMatching(/rule violations.*\/plan resume/s)]);
  expect((await maintainer.verdicts(pull)).planfirst).toBe("action_required");
  expect(await openChecks(world)).toEqual([]);

  github.faults.rejectRefUpdates = false;
  await command(world, "/plan resume");

  expect(conversations("implementer")).toHaveLength(1);
  expect(await maintainer.verdicts(pull)).toEqual(green);
});

test("a model account with no money or a wrong key waits for a person, and spends no attempt", async () => {
  const faults = [
    fail(429, { error: { message: "You exceeded your quota.", code: "insufficient_quota" } }),
    fail(401, { error: { message: "Incorrect API key.", code: "invalid_api_key" } }),
  ];
  const world = await anApprovedPlan({
    model: { planner, implementer: implementerWith({ T1: () => faults.shift() }) },
  });
  const { maintainer, pull, conversations } = world;
  expect(await maintainer.verdicts(pull)).toMatchObject({ planfirst: "action_required", T1: "cancelled" });

  await command(world, "/plan resume");
  await click(world, "planfirst", "retry");

  expect(await maintainer.messages(pull)).toEqual([
    expect.stringMatching(/no credit left.*No attempt was spent/),
    expect.stringMatching(/did not accept the API key/),
  ]);
  expect(conversations("implementer").map(attemptOf)).toEqual([1, 1, 1]);
  expect(await maintainer.verdicts(pull)).toEqual(green);
});

test("a run that has spent its tokens calls the model no more, until the limit is raised", async () => {
  const world = await anApprovedPlan({ settings: "limits:\n  tokens: 1000\n", model: { planner } });
  const { maintainer, pull, conversations } = world;

  await command(world, "/plan resume");
  expect(conversations("implementer")).toEqual([]);
  expect((await maintainer.messages(pull))[0]).toMatch(/budget of 1,000 tokens.*`limits.tokens`/);

  await maintainer.push("main", { ".github/planfirst.yml": "limits:\n  tokens: 100000\n" });
  await command(world, "/plan resume");
  expect(await maintainer.verdicts(pull)).toEqual(green);
});
