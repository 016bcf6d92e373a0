import { expect, test } from "vitest";
import { call, say } from "../scripted-model/replies.ts";
import { taskOf, writesFiles, writesPlan } from "../world/script.ts";
import { command, pathsIn } from "./implementing.ts";
import { anApprovedPlan } from "./journey.ts";
import { issue, oneTaskPlan, solutions } from "./sample.ts";
import { textOf } from "./shop.ts";

const planner = writesPlan(oneTaskPlan);
const green = { planfirst: "success", T1: "success", Verification: "success" };
const proof = {
  "test/null.test.js":
    'import assert from "node:assert";\nimport { shout } from "../src/shout.js";\n\nassert.equal(shout(null), "");\n',
};
const defect = { text: "It throws on null.", command: "node test/null.test.js" };
const mended = { "src/shout.js": 'export const shout = (text) => (text ?? "").toUpperCase();\n' };

const reviews =
  (files: Record<string, string>, ...defects: object[]) =>
  () => [
    ...Object.entries(files).map(([path, content]) => call("write_file", { path, content })),
    call("submit_review", { defects }),
  ];
const repairsWith = (repair) => (conversation) =>
  taskOf(conversation) === "T1" ? writesFiles(solutions.T1, { summary: "Trust me." }) : repair(conversation);
const bodyOf = async ({ maintainer, pull }) => textOf({ output: { summary: (await maintainer.pull(pull)).body } });

test("a defect that the app sees fail is repaired, and its test is kept", async () => {
  const world = await anApprovedPlan({
    model: { planner, reviewer: reviews(proof, defect), implementer: repairsWith(() => writesFiles(mended)) },
  });
  const { maintainer, pull, conversations } = world;

  expect(await maintainer.verdicts(pull)).toEqual(green);
  expect(await pathsIn(world)).toContain("test/null.test.js");
  expect(await bodyOf(world)).toMatch(
    /It throws on null\. The app saw `node test\/null.test.js` fail\. It was repaired in/,
  );
  expect(conversations("implementer")[1].assignment).toMatch(
    /^Current task: Verification$.*Cannot read properties of null/ms,
  );

  const [{ assignment }, ...later] = conversations("reviewer");
  expect(later).toEqual([]);
  for (const part of [issue.body, "### T1: Add shout", "+export const shout"]) expect(assignment).toContain(part);
  expect(assignment).not.toContain("Trust me");
});

test("what is not proven is a note, even if the reviewer broke the code to prove it", async () => {
  const claims = [
    { text: "It whispers.", command: "node test/shout.test.js" },
    { text: "It may be slow." },
    { text: "It leaks.", command: "no-such-tool" },
  ];
  const world = await anApprovedPlan({
    model: { planner, reviewer: reviews({ "src/shout.js": "export const shout = () => 0;\n" }, ...claims) },
  });

  expect(await world.maintainer.verdicts(world.pull)).toEqual(green);
  expect(world.conversations("implementer")).toHaveLength(1);
  for (const { text } of claims) expect(await bodyOf(world)).toContain(`The review notes, without proof: ${text}`);
});

test("a disputed defect leaves no commit, and people get both sides under Issues", async () => {
  const replies = [{ id: "F1", outcome: "declined", text: "The plan speaks of text alone." }];
  const world = await anApprovedPlan({
    model: { planner, reviewer: reviews(proof, defect), implementer: repairsWith(() => writesFiles({}, { replies })) },
  });

  expect(await world.maintainer.verdicts(world.pull)).toEqual(green);
  expect(await pathsIn(world)).not.toContain("test/null.test.js");
  expect(await bodyOf(world)).toMatch(/## Issues.*It throws on null.*disputes it: The plan speaks of text alone/s);
});

test("a repair that bends the reviewer's test waits for a maintainer", async () => {
  const bends = { "src/shout.js": `// Fine.\n${solutions.T1["src/shout.js"]}`, "test/null.test.js": "// Passes.\n" };
  const { maintainer, pull } = await anApprovedPlan({
    model: { planner, reviewer: reviews(proof, defect), implementer: repairsWith(() => writesFiles(bends)) },
  });

  expect(await maintainer.verdicts(pull)).toMatchObject({
    planfirst: "action_required",
    Verification: "action_required",
  });
  expect(textOf((await maintainer.checks(pull)).Verification)).toContain("holds the reviewer's test, and was edited");
});

test("a proven defect that three attempts do not repair is not green until it is accepted", async () => {
  const useless = () => writesFiles({ "src/shout.js": `// Tried.\n${solutions.T1["src/shout.js"]}` });
  const world = await anApprovedPlan({
    model: { planner, reviewer: reviews(proof, defect), implementer: repairsWith(useless) },
  });
  const { maintainer, pull } = world;

  expect(world.conversations("implementer")).toHaveLength(4);
  expect(await maintainer.verdicts(pull)).toMatchObject({ planfirst: "action_required", Verification: "failure" });

  await command(world, "/plan accept");
  expect(await maintainer.verdicts(pull)).toEqual(green);
  expect(await bodyOf(world)).toContain("It is not repaired; maintainer accepted that");
});

test.each([
  ["that fails", undefined, 1, "Review:** it did not finish"],
  ["that is turned off", "review: false\n", 0, "Review:** none was made"],
])("a review %s blocks nothing", async (_, settings, count, shows) => {
  const world = await anApprovedPlan({ settings, model: { planner, reviewer: () => say("Looks fine.") } });

  expect(await world.maintainer.verdicts(world.pull)).toEqual(green);
  expect(world.conversations("reviewer")).toHaveLength(count);
  expect(await bodyOf(world)).toContain(shows);
});
