import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { withPostgres } from "../store/stores.ts";
import { asOperator } from "../web/site/operator.ts";
import { behindRelay } from "../world/relay.ts";
import { writesFiles, writesPlan } from "../world/script.ts";
import { gate, until } from "../world/until.ts";
import { openChecks } from "./implementing.ts";
import { aWorld, type JourneyOptions } from "./journey.ts";
import * as sample from "./sample.ts";

const postgres = withPostgres();

async function onPostgres({ env, ...options }: JourneyOptions = {}) {
  return aWorld({ ...options, ownProcess: true, env: { ...env, DATABASE_URL: await postgres().createDatabase() } });
}

async function planInReview({ maintainer, settled }) {
  const issue = await maintainer.openIssue(sample.issue.title, sample.issue.body, ["plan first"]);
  const pull = await maintainer.awaitPull(issue);
  await settled();
  return pull;
}

/** In place of `settled`, which would wait for each webhook to a paused server to time out. */
function noPassIsDue({ stored }) {
  return until("no pass is due", async () => (await stored("SELECT 1 FROM issues WHERE settled = 0")).length === 0);
}

const allGreen = { planfirst: "success", T1: "success", T2: "success", T3: "success", Verification: "success" };

test("two servers share a run from the label to the last check, and do nothing twice", async () => {
  const world = await onPostgres({ env: { PLANFIRST_JOBS: "1" } });
  const { maintainer, settled, conversations } = world;
  const second = await world.addServer();
  const pull = await planInReview(world);

  await maintainer.comment(pull, { on: "Colours.", body: 'Replace "Colours." with "Colours and fonts."' });
  await settled();
  // Signed in on one server, and watching on the other.
  const get = await asOperator(world);
  const events = await get(`${second.url}/runs/${world.github.repo}/${pull - 1}/1`, { accept: "text/event-stream" });
  await maintainer.approve(pull);
  await settled();
  let streamed = "";
  for await (const chunk of events.body.pipeThrough(new TextDecoderStream())) {
    streamed += chunk;
    if (streamed.includes("Review the code on GitHub")) break;
  }

  expect(streamed).toMatch(/Review the plan on GitHub.*Review the code on GitHub/s);
  expect(await (await get(`${second.url}/runs`)).text()).toContain("of 3 tasks");
  expect(await maintainer.verdicts(pull)).toEqual(allGreen);
  expect(await maintainer.commits(pull)).toHaveLength(5);
  expect((await maintainer.threads(pull)).map(({ comments }) => comments.length)).toEqual([2]);
  expect(["planner", "reviser", "implementer"].map((role) => conversations(role).length)).toEqual([1, 1, 3]);
  for (const server of [world.server(), second]) expect(server.log()).toContain("A job ended");
  expect(world.log()).not.toMatch(/taken over|"level":50/);
});

/** A plan of one task, whose implementer waits for `held` in each conversation. */
function oneHeldTask() {
  const held = gate();
  const implementer = () => held.pass().then(() => writesFiles(sample.solutions.T1));
  return { held, model: { planner: writesPlan(sample.oneTaskPlan), implementer } };
}

test.each([
  ["a dead server's job is taken over", "SIGKILL", null, 2],
  ["a server that is told to stop hands its job over, and that start does not count", "SIGTERM", 0, 1],
])("%s", async (_, signal, exitCode, starts) => {
  const { held, model } = oneHeldTask();
  const world = await onPostgres({ model });
  const { maintainer, settled, conversations, stored } = world;
  const pull = await planInReview(world);
  await maintainer.approve(pull);
  await held.reached;
  await settled({ despiteJobs: true });
  await world.addServer();

  expect((await world.server().stop(signal)) ?? null).toBe(exitCode);
  await until("the task has started again", () => conversations("implementer").length === 2);
  expect(await stored("SELECT starts FROM jobs")).toEqual([{ starts }]);
  held.open();
  await settled();

  expect(await maintainer.verdicts(pull)).toEqual({ planfirst: "success", T1: "success", Verification: "success" });
  expect(await maintainer.commits(pull)).toHaveLength(2);
});

test("a reply that a paused server had in flight is removed, and that server writes nothing more of its pass", async () => {
  const world = await onPostgres();
  const { maintainer, settled } = world;
  const pull = await planInReview(world);
  const relay = await behindRelay(world);
  const replies = async () => (await maintainer.threads(pull)).map(({ comments }) => comments.length - 1);

  const reply = relay.hold(/^POST \S*\/replies /);
  await maintainer.comment(pull, { on: "Colours.", body: "Why?" }, { on: "Put text in brackets.", body: "How?" });
  await reply.reached;
  world.server().pause();
  await world.addServer();
  await until("the other server has replied", async () => (await replies()).join() === "1,1");
  await noPassIsDue(world);
  reply.open();
  await until("the late reply has arrived", async () => (await replies()).includes(2));
  world.server().resume();
  await until("the first server has noticed", () => world.log().includes("A pass was taken over"));
  await settled();

  expect(await replies()).toEqual([1, 1]);
  expect(world.writes().filter(({ route }) => route.endsWith("/replies"))).toHaveLength(3);
});

test.each([
  ["while the run waits on that head", true],
  ["after the head has moved on", false],
])("a check that a paused server had in flight is put right %s", async (_, waits) => {
  const { held, model } = oneHeldTask();
  const world = await onPostgres({ model });
  const { maintainer, settled } = world;
  const pull = await planInReview(world);
  const check = (await behindRelay(world)).hold(/^POST \S*\/check-runs /);
  const open = async () => (await openChecks({ maintainer, pull })).sort();
  await maintainer.approve(pull);
  await check.reached;
  world.server().pause();
  await world.addServer();
  if (!waits) held.open();
  await until("the other server has caught up", async () =>
    waits ? (await open()).length === 3 : !(await maintainer.pull(pull)).draft,
  );
  await noPassIsDue(world);
  const right = await open();

  check.open();
  await until("the late check has arrived", async () => (await open()).length > right.length);
  world.server().resume();
  await until("the first server has noticed", () => world.log().includes("A pass was taken over"));
  await settled({ despiteJobs: waits });

  expect(await open()).toEqual(right);
  expect((await maintainer.verdicts(pull)).planfirst).toBe(waits ? "in_progress" : "success");
});

test("while the database is away webhooks get a 5xx, and afterwards the run goes on", async () => {
  const { held, model } = oneHeldTask();
  const world = await onPostgres({ model });
  const { github, maintainer, settled, settings } = world;
  const pull = await planInReview(world);
  await maintainer.approve(pull);
  await held.reached;
  await settled({ despiteJobs: true });
  const answerTo = async (title: string) => {
    await maintainer.openIssue(title, "");
    await github.settled();
    return github.deliveries.findLast(({ event }) => event === "issues").status;
  };

  await postgres().stop();
  held.open();
  expect(await answerTo("While it is down")).toBeGreaterThanOrEqual(500);
  await until("the job has met the outage", () => world.log().includes("Waiting for the database"));
  await postgres().start();
  await settled();
  expect((await maintainer.verdicts(pull)).planfirst).toBe("success");

  // A database that hangs must not outlast the 9 seconds after which Probot answers 202.
  const blocker = new pg.Client(settings.DATABASE_URL);
  onTestFinished(() => blocker.end());
  await blocker.connect();
  await blocker.query("BEGIN; LOCK TABLE deliveries");
  expect(await answerTo("While it hangs")).toBeGreaterThanOrEqual(500);
  await blocker.query("ROLLBACK");
  expect(await answerTo("Afterwards")).toBe(200);
});
