import { expect, test } from "vitest";
import { call } from "../scripted-model/replies.ts";
import { attemptOf, taskOf, writesFiles, writesPlan } from "../world/script.ts";
import {
  click,
  command,
  creates,
  implementerWith,
  landedTasks,
  openChecks,
  pathsIn,
  planWithTasks,
} from "./implementing.ts";
import { anApprovedPlan } from "./journey.ts";
import { brokenShout, oneTaskPlan, solutions } from "./sample.ts";

const planner = writesPlan(oneTaskPlan);

/** Fails at once, with no command to wait for. */
const changesNothing = () => writesFiles({});

test("the second attempt mends the first, the third starts clean, and then a person gets all three and the choices", async () => {
  const found = [];
  const world = await anApprovedPlan({
    model: {
      planner,
      implementer(conversation) {
        if (conversation.assignment.includes("Use toUpperCase")) return writesFiles(solutions.T1);
        if (conversation.step === 0) return call("read_file", { path: "src/shout.js" });
        found.push(conversation.results[0].includes("whisper"));
        return writesFiles(brokenShout, { summary: `Approach ${attemptOf(conversation)}.` });
      },
    },
  });
  const { maintainer, pull, conversations } = world;

  const [, second, third] = conversations("implementer").map(({ assignment }) => assignment);
  expect(found).toEqual([false, true, false]);
  expect(second).toMatch(/'whisper' == 'HI'.*name the cause/s);
  expect(third).toMatch(/Approach 1.*Approach 2.*take a different approach/s);
  const [report] = await maintainer.messages(pull);
  expect(report).toMatch(/^@maintainer T1 failed three times.*retry T1 <hint>.*skip T1.*change the plan/);
  expect(report).toMatch(/Approach 1.*Approach 2.*Approach 3.*'whisper' == 'HI'.*\+export const shout/s);
  expect(await openChecks(world)).toEqual([]);

  await command(world, "/plan retry T1 Use toUpperCase");

  expect(conversations("implementer")[3].assignment).toMatch(/'whisper' == 'HI'.*Use toUpperCase/s);
  expect(await maintainer.verdicts(pull)).toEqual({ planfirst: "success", T1: "success", Verification: "success" });
  expect((await maintainer.pull(pull)).body).toContain("T1 was blocked, and passed when a maintainer retried it.");
});

test("the Retry button and both of GitHub's Re-runs give three new attempts, but not to an outsider", async () => {
  const world = await anApprovedPlan({ model: { planner, implementer: changesNothing } });
  const { maintainer, pull, settled, conversations } = world;
  const { checks } = maintainer.octokit.rest;
  const blocked = async () => (await maintainer.checks(pull)).T1;

  await click(world, "T1", "retry", "outsider");
  await click(world, "T1", "skip", "outsider");
  expect(conversations("implementer")).toHaveLength(3);
  expect((await maintainer.messages(pull)).slice(1)).toEqual([expect.stringMatching(/^@outsider Only maintainers/)]);

  await click(world, "T1", "retry");
  expect(conversations("implementer")).toHaveLength(6);

  await checks.rerequestRun({ ...maintainer.at, check_run_id: (await blocked()).id });
  await settled();
  expect(conversations("implementer")).toHaveLength(9);

  await checks.rerequestSuite({ ...maintainer.at, check_suite_id: (await blocked()).check_suite.id });
  await settled();
  expect(conversations("implementer")).toHaveLength(12);
  expect((await blocked()).conclusion).toBe("failure");
  expect((await maintainer.messages(pull)).filter((text) => text.includes("failed three times"))).toHaveLength(4);
});

test("skipping a task skips what depends on it, and the pull request no longer closes the issue", async () => {
  const world = await anApprovedPlan({ model: { implementer: implementerWith({ T1: changesNothing }) } });
  const { maintainer, pull } = world;

  await command(world, "/plan skip T1 Capitals can wait");

  expect(await maintainer.verdicts(pull)).toEqual({
    planfirst: "success",
    T1: "skipped",
    T2: "success",
    T3: "skipped",
    Verification: "success",
  });
  const { body, draft } = await maintainer.pull(pull);
  expect(draft).toBe(false);
  expect(body).toMatch(/T1: Add shout: \*\*not done\*\*.*Capitals can wait.*T3: Add banner: \*\*not done\*\*/s);
  expect(body).not.toMatch(/closes #/i);
});

test("a fix by hand counts on a retry, and costs no model call", async () => {
  const world = await anApprovedPlan({ model: { planner, implementer: changesNothing } });
  const { maintainer, pull, branch, conversations } = world;

  const fix = await maintainer.push(branch, solutions.T1);
  await command(world, "/plan retry");

  expect(conversations("implementer")).toHaveLength(3);
  expect((await maintainer.pull(pull)).head.sha).toBe(fix);
  expect(await maintainer.verdicts(pull)).toEqual({ planfirst: "success", T1: "success", Verification: "success" });
});

test("a task that may have weakened the tests holds the run until a maintainer accepts", async () => {
  const weakened = { ...solutions.T1, "test/greet.test.js": "// Nothing to test.\n" };
  const world = await anApprovedPlan({ model: { planner, implementer: () => writesFiles(weakened) } });
  const { maintainer, pull } = world;
  const waiting = { planfirst: "action_required", T1: "action_required" };

  expect(await maintainer.verdicts(pull)).toMatchObject(waiting);
  expect(await maintainer.messages(pull)).toEqual([expect.stringMatching(/plan accept T1.*test\/greet\.test\.js/s)]);
  await click(world, "T1", "accept", "outsider");
  expect(await maintainer.verdicts(pull)).toMatchObject(waiting);

  await click(world, "T1", "accept", "reviewer");

  expect(await maintainer.verdicts(pull)).toMatchObject({ planfirst: "success", T1: "success" });
  expect((await maintainer.pull(pull)).body).toContain("Accepted by reviewer.");
});

test("a task that lists a workflow is left to a person, who is told why a push of theirs did not pass", async () => {
  const workflow = ".github/workflows/ci.yml";
  const text = planWithTasks([`Create: \`${workflow}\``, `Verify: \`grep -q jobs ${workflow}\``], creates("two"));
  const world = await anApprovedPlan({
    model: { planner: writesPlan(text), implementer: () => writesFiles({ "src/two.js": "export {};\n" }) },
  });
  const { maintainer, pull, branch, conversations } = world;

  expect(await landedTasks(world)).toEqual(["T2"]);
  expect(await maintainer.verdicts(pull)).toMatchObject({ planfirst: "action_required", T1: "action_required" });

  await maintainer.push(branch, { [workflow]: "on: push\n" });
  await command(world, "/plan retry T1");
  expect((await maintainer.messages(pull)).at(-1)).toMatch(/On what was pushed.*`grep -q jobs.*exit code 1/);

  await maintainer.push(branch, { [workflow]: "on: push\njobs: {}\n" });
  await world.settled();
  await click(world, "T1", "retry");
  expect(await maintainer.verdicts(pull)).toMatchObject({ planfirst: "success", T1: "success" });
  expect(await pathsIn(world)).toContain(workflow);
  expect(conversations("implementer").map(taskOf)).toEqual(["T2"]);
});
