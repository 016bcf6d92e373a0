import { describe, expect, test } from "vitest";
import { bubblewrapMissing } from "../sandbox/bubblewrap-available.ts";
import { call, fail } from "../scripted-model/replies.ts";
import { withPostgres } from "../store/stores.ts";
import { serveOnLoopback } from "../world/loopback.ts";
import { planPathOf, roleOf, writesPlan } from "../world/script.ts";
import { gate, until } from "../world/until.ts";
import { command } from "./implementing.ts";
import { aPlanInReview, aWorld } from "./journey.ts";
import { issue, oneTaskPlan, solutions } from "./sample.ts";

const planner = writesPlan(oneTaskPlan);
const green = { planfirst: "success", T1: "success", Verification: "success" };
const write = (path: string, content = solutions.T1[path]) => call("write_file", { path, content });

const steps = [
  [write("src/shout.js"), call("remember", { note: "Shout is pure." })],
  call("run", { command: "rm README.md; printf 'a\\0b' > scratch.bin; chmod +x scratch.bin" }),
  call("run", {
    command: "ls README.md; test -x scratch.bin && wc -c scratch.bin; git checkout README.md; rm scratch.bin",
  }),
  [write("test/shout.test.js"), call("finish_task", { summary: "Built." })],
];

/** An approved plan whose implementer has made two steps. `third` answers its next request, unless it gives nothing. */
async function twoStepsIn(third, options = {}) {
  const implementer = async ({ step }) => (step === 2 && (await third())) || steps[step];
  const world = await aPlanInReview({ ...options, model: { planner, implementer } });
  await world.maintainer.approve(world.pull);
  return world;
}

/** Gives the step of each request that the implementer got. */
async function expectToHaveGoneOn({ maintainer, pull, model, settled, stored, conversations }) {
  await settled();
  const requests = model.requests.filter((each) => roleOf(each) === "implementer");
  expect(requests.at(-1).results[0]).toMatch(/README.md': No such file.*3 scratch.bin/s);
  expect(conversations("summariser")[0].assignment).toContain("Shout is pure.");
  expect(await maintainer.verdicts(pull)).toEqual(green);
  expect((await maintainer.checks(pull)).T1.output.summary).not.toContain("Failed attempts");
  expect(await stored("SELECT 1 FROM checkpoints")).toEqual([]);
  return requests.map(({ step }) => step);
}

test.each(["SIGTERM", "SIGKILL"])("after %s a task goes on from its last step, with its files", async (signal) => {
  const held = gate();
  const world = await twoStepsIn(held.pass, { ownProcess: true });
  await held.reached;
  await world.restart({ signal, meanwhile: async () => held.open() });
  expect(await expectToHaveGoneOn(world)).toEqual([0, 1, 2, 2, 3]);
});

test("so it does after a stop and a resume, although a person has pushed meanwhile", async () => {
  const held = gate();
  const world = await twoStepsIn(held.pass);
  await held.reached;
  await command(world, "/plan stop");
  await world.maintainer.push(world.branch, { "docs/note.md": "By hand.\n" });
  held.open();
  await command(world, "/plan resume");
  expect(await expectToHaveGoneOn(world)).toEqual([0, 1, 2, 2, 3]);
});

describe("on PostgreSQL", () => {
  const postgres = withPostgres();

  test("so it does on another server", async () => {
    const held = gate();
    const env = { DATABASE_URL: await postgres().createDatabase() };
    const world = await twoStepsIn(held.pass, { ownProcess: true, env });
    await held.reached;
    await world.addServer();
    await world.server().stop("SIGKILL");
    held.open();
    expect(await expectToHaveGoneOn(world)).toEqual([0, 1, 2, 2, 3]);
  });
});

test.each([
  ["503", fail(503, { error: { message: "Overloaded" } })],
  ["200 with only spaces", fail(200, "   ")],
])("while the provider answers %s the run says that it waits, and then goes on by itself", async (_, failure) => {
  let answer = failure;
  const world = await twoStepsIn(() => answer);
  const { maintainer, pull } = world;
  await until("the status says so", async () => (await maintainer.status(pull)).includes("Waiting for the model"));
  expect((await maintainer.verdicts(pull)).planfirst).toBe("in_progress");

  answer = null;
  expect((await expectToHaveGoneOn(world)).filter((step) => step !== 2)).toEqual([0, 1, 3]);
  expect(await maintainer.messages(pull)).toEqual([]);
  expect(await maintainer.status(pull)).not.toContain("Waiting for the model");
});

test("a planner goes on with its draft after kill -9, on Anthropic's API", async () => {
  const held = gate();
  const { maintainer, model, restart, settled } = await aWorld({
    ownProcess: true,
    env: { PLANFIRST_MODEL_API: "anthropic" },
    model: {
      planner: (conversation) =>
        conversation.step === 0
          ? write(planPathOf(conversation), oneTaskPlan)
          : held.pass().then(() => call("submit_plan")),
    },
  });
  const number = await maintainer.openIssue(issue.title, issue.body, ["plan first"]);
  await held.reached;
  await restart({ signal: "SIGKILL", meanwhile: async () => held.open() });
  await settled();

  const pull = await maintainer.awaitPull(number);
  expect((await maintainer.plan(pull)).text).toBe(oneTaskPlan);
  expect(model.requests.map(({ step }) => step)).toEqual([0, 1, 1]);
  await maintainer.approve(pull);
  await settled();
  expect(await maintainer.verdicts(pull)).toEqual(green);
});

test("a host that setup may not reach is named in the log and the status while the command still hangs", async ({
  skip,
}) => {
  skip(Boolean(bubblewrapMissing), bubblewrapMissing);
  const registry = await serveOnLoopback((_, response) => response.end());
  const { maintainer, log } = await aWorld({
    settings: `setup:\n  - curl -s ${registry}; sleep 600\n`,
    model: { planner },
  });
  const pull = await maintainer.awaitPull(await maintainer.openIssue(issue.title, issue.body, ["plan first"]));

  const refusal = /may not reach 127.+adds 127.+ to PLANFIRST.+SETUP.+HOSTS/;
  await until("the status names it", async () => refusal.test(await maintainer.status(pull)));
  expect(log()).toMatch(refusal);
});
