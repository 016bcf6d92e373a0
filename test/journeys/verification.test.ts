import { expect, test } from "vitest";
import { fail } from "../scripted-model/replies.ts";
import { taskOf, writesFiles, writesPlan } from "../world/script.ts";
import { click, command, implementerWith, landedTasks, openChecks, pathsIn } from "./implementing.ts";
import { anApprovedPlan, aPlanInReview } from "./journey.ts";
import { files, oneTaskPlan, solutions } from "./sample.ts";

const planner = writesPlan(oneTaskPlan);
const green = { planfirst: "success", T1: "success", Verification: "success" };
const rudeGreeting = { "src/greet.js": 'export const greet = () => "Go away";\n' };
const breaksGreeting = () => writesFiles({ ...solutions.T1, ...rudeGreeting });
const mendsGreeting = () => writesFiles({ "src/greet.js": files["src/greet.js"] }, { summary: "Greets again." });

test("what a task broke elsewhere is found on the clean checkout, and repaired in a commit of its own", async () => {
  const world = await anApprovedPlan({
    model: { planner, implementer: implementerWith({ T1: breaksGreeting, Verification: mendsGreeting }) },
  });
  const { maintainer, pull, conversations } = world;

  expect(conversations("implementer")[1].assignment).toContain("'Go away' == 'Hello, Ada'");
  expect(await maintainer.commits(pull)).toHaveLength(3);
  expect(await landedTasks(world)).toEqual(["T1"]);
  expect(await maintainer.verdicts(pull)).toEqual(green);
  expect((await maintainer.pull(pull)).body).toMatch(/failed and was repaired.*Greets again/);
});

test("a repair has three attempts, and a retry gives its hint with the failure that prompted it", async () => {
  const repairs = ({ assignment }) =>
    assignment.includes("Look at greet") ? mendsGreeting() : writesFiles({}, { summary: "No idea." });
  const world = await anApprovedPlan({
    model: { planner, implementer: implementerWith({ T1: breaksGreeting, Verification: repairs }) },
  });
  const { maintainer, pull, conversations } = world;

  expect(conversations("implementer").map(taskOf)).toEqual(["T1", "Verification", "Verification", "Verification"]);
  expect(await maintainer.verdicts(pull)).toMatchObject({ planfirst: "action_required", Verification: "failure" });
  expect(await maintainer.messages(pull)).toEqual([expect.stringMatching(/not repaired.*'Go away' == 'Hello, Ada'/s)]);
  expect((await maintainer.pull(pull)).draft).toBe(true);

  await command(world, "/plan retry Look at greet");

  expect(conversations("implementer")[4].assignment).toContain("No idea.");
  expect(await maintainer.verdicts(pull)).toEqual(green);
});

test("a failure that the base had waits for Accept, and is not repaired", async () => {
  const world = await anApprovedPlan({ files: rudeGreeting, model: { planner } });
  const { maintainer, pull, conversations } = world;

  expect(await maintainer.verdicts(pull)).toEqual({
    planfirst: "action_required",
    T1: "success",
    Verification: "action_required",
  });
  expect(await maintainer.messages(pull)).toEqual([expect.stringContaining("fails on the base too")]);

  await click(world, "Verification", "accept");

  expect(conversations("implementer")).toHaveLength(1);
  expect(await maintainer.verdicts(pull)).toEqual(green);
  expect((await maintainer.pull(pull)).body).toContain("`node test/greet.test.js` fails, as it does on the base");
});

test("the branch is brought up to date with its base before the first task", async () => {
  const world = await aPlanInReview({ model: { planner } });
  const { maintainer, pull, branch, settled } = world;
  const base = await maintainer.push("main", { "NEWS.md": "News.\n" });

  await maintainer.approve(pull);
  await settled();

  const [, merge, task] = await maintainer.commits(pull);
  expect(merge.parents.map(({ sha }) => sha)).toContain(base);
  expect(task.commit.message).toContain("Plan-Task: T1");
  expect(await maintainer.read(branch, "NEWS.md")).toBe("News.\n");
  expect(await maintainer.verdicts(pull)).toEqual(green);
  expect(await openChecks(world)).toEqual([]);
});

test("the tasks are built without a base that GitHub cannot merge, and a conflict in the plan is left to people", async () => {
  const { maintainer, pull, settled } = await aPlanInReview({ model: { planner } });
  await maintainer.push("main", { [(await maintainer.plan(pull)).path]: "Another plan.\n" });

  await maintainer.approve(pull);
  await settled();

  expect(await maintainer.status(pull)).toMatch(/conflicts with this branch in `plans.*Merge the base yourself/);
  expect(await maintainer.verdicts(pull)).toMatchObject({ T1: "success", planfirst: "action_required" });
});

test("with keepPlan false the plan goes before the last verification, and that voids nothing", async () => {
  const world = await anApprovedPlan({ settings: "keepPlan: false\n", model: { planner } });
  const { maintainer, pull } = world;

  expect(await pathsIn(world)).toEqual(Object.keys(solutions.T1));
  expect(await maintainer.verdicts(pull)).toEqual(green);
  const { head, draft } = await maintainer.pull(pull);
  expect((await maintainer.checks(pull)).Verification.output.title).toContain(head.sha.slice(0, 7));
  expect(draft).toBe(false);
  expect(await maintainer.messages(pull)).toEqual([]);
});

test("the summary's facts are posted when the model's part fails, and people's text and ticks outlast a rewrite", async () => {
  const summariser = () => fail(400, { error: { message: "No summary today." } });
  const { maintainer, pull, branch, settled } = await anApprovedPlan({ model: { planner, summariser } });

  const { body, draft } = await maintainer.pull(pull);
  expect(draft).toBe(false);
  expect(body).toMatch(
    /## Done.*\[x\] T1.*## Issues.*part of this summary is missing.*## Next steps.*P1.*P3.* tokens/s,
  );

  const edited = `Mine, above.\n\n${body.replace("- [ ] Print", "- [x] Print")}\n\nMine, below.`;
  await maintainer.octokit.rest.pulls.update({ ...maintainer.at, pull_number: pull, body: edited });
  const head = await maintainer.push(branch, { "NEWS.md": "News.\n" });
  await settled();

  const rewritten = (await maintainer.pull(pull)).body;
  expect(rewritten).toContain(`clean checkout of ${head.slice(0, 7)}`);
  expect(rewritten).toMatch(/^Mine, above\..*- \[x\] Print a banner.*Mine, below\.$/s);
});
