import { expect, test } from "vitest";
import { call } from "../scripted-model/replies.ts";
import { taskOf, writesFiles, writesPlan } from "../world/script.ts";
import { gate } from "../world/until.ts";
import { aFinishedPull, green, headOf, lagging } from "./finished.ts";
import { command, implementerWith, planWithTasks } from "./implementing.ts";
import { aPlanInReview } from "./journey.ts";
import { files, oneTaskPlan, solutions } from "./sample.ts";

const ours = solutions.T1["src/shout.js"];
const theirs = "export const whisper = (text) => text.toLowerCase();\n";
const resolutionsIn = ({ conversations }) => conversations("implementer").filter((each) => taskOf(each) === "Conflict");

async function lastCommit({ maintainer, pull }) {
  const { sha, parents, commit } = (await maintainer.commits(pull)).at(-1);
  return { sha, parents: parents.map((parent) => parent.sha), isSigned: commit.verification.verified };
}

test("a base that moves costs nothing, and one that conflicts is merged, however busy it is", async () => {
  const held = gate();
  const world = await aFinishedPull({
    async Conflict({ step }) {
      if (step === 0) return [call("read_file", { path: "src/shout.js" }), call("finish_task", { summary: "Done." })];
      await held.pass();
      return writesFiles({ "src/shout.js": ours + theirs }, { summary: "Kept both functions." });
    },
  });
  const { maintainer, pull, settled, model, writes } = world;
  const [head, before] = [await headOf(world), [model.requests.length, writes().length]];
  await maintainer.push("main", { "README.md": "# Moved on\n" });
  await settled();
  expect([model.requests.length, writes().length]).toEqual(before);

  const base = await maintainer.push("main", { "src/shout.js": theirs, ".github/workflows/ci.yml": "name: New\n" });
  await held.reached;
  await maintainer.push("main", { "README.md": "# And on\n" });
  await settled({ despiteJobs: true });
  expect(await maintainer.status(pull)).toMatch(/^### Resolving conflicts.*in `src.shout.js`/s);
  expect((await maintainer.pull(pull)).body).toMatch(/not verified.*## Issues.*conflicts with this branch/s);
  expect((await maintainer.verdicts(pull)).planfirst).toBe("in_progress");
  held.open();
  await settled();

  expect(resolutionsIn(world)).toHaveLength(1);
  expect(resolutionsIn(world)[0].assignment).toMatch(
    /holds so far.*\+export const shout.*base has changed.*\+export const whisper/s,
  );
  expect(model.requests.at(-1).results).toEqual([
    expect.stringMatching(/<{7} pull-request.*shout.*={7}.*whisper.*>{7} base/s),
    expect.stringContaining("Conflict markers are left in src/shout.js"),
  ]);
  const merge = await lastCommit(world);
  expect(merge).toMatchObject({ parents: [head, base], isSigned: true });
  expect(await maintainer.read(merge.sha, "src/shout.js")).toBe(ours + theirs);
  expect(await maintainer.verdicts(pull)).toEqual(green);
  const { body } = await maintainer.pull(pull);
  expect(body).toMatch(/merged the base.*`src.shout.js`.*Kept both functions.*-<{7} pull-request/s);
  expect(body).not.toMatch(/README|ci\.yml/);
});

test("a conflict in mid-run keeps the draft, and a resolution that breaks the base's test is not green", async () => {
  const held = gate();
  const theirTest = solutions.T1["test/shout.test.js"].replace('"HI"', '"HI!"');
  const implementer = implementerWith({
    T1: () => held.pass(),
    Conflict: ({ assignment }) =>
      assignment.includes("ours wins")
        ? writesFiles(solutions.T1)
        : writesFiles({ "src/shout.js": "(", "test/shout.test.js": theirTest }),
  });
  const world = await aPlanInReview({ switches: lagging, model: { planner: writesPlan(oneTaskPlan), implementer } });
  const { maintainer, pull, settled } = world;
  await maintainer.approve(pull);
  await held.reached;
  await maintainer.push("main", { "src/shout.js": ours.replace("()", '() + "!"'), "test/shout.test.js": theirTest });
  held.open();
  await settled();
  expect(await maintainer.messages(pull)).toEqual([
    expect.stringMatching(/conflicts with this branch.*Three attempts/s),
  ]);
  expect((await maintainer.verdicts(pull)).planfirst).toBe("action_required");

  await command(world, "/plan retry Conflict ours wins");
  expect((await lastCommit(world)).parents).toHaveLength(2);
  expect(await maintainer.status(pull)).toMatch(
    /A merge of the base passed its commands.*old version of `test.shout.test.js` fails/s,
  );
  expect((await maintainer.pull(pull)).draft).toBe(true);
});

test("a lock file that conflicts is written again by its tool, and a rule for up-to-date branches needs no model", async () => {
  const manifest = JSON.stringify({ ...JSON.parse(files["package.json"]), workspaces: ["packages/*"] });
  const lock = (...names: string[]) => {
    const packages = Object.fromEntries(names.map((name) => [`packages/${name}`, { version: "1.0.0" }]));
    return { "package-lock.json": `${JSON.stringify({ name: "greeter", lockfileVersion: 3, packages })}\n` };
  };
  const member = (name: string) => ({
    [`packages/${name}/package.json`]: `{ "name": "${name}", "version": "1.0.0" }\n`,
  });
  const plan = planWithTasks([
    "Create: `packages/ours/package.json`",
    "Edit: `package-lock.json`",
    "Verify: `grep -q packages/ours package-lock.json`",
    "Verify: `node test/greet.test.js`",
  ]);
  const world = await aFinishedPull(
    { T1: () => writesFiles({ ...member("ours"), ...lock("ours") }) },
    { files: { "package.json": manifest, ...lock() }, settings: "setup: []\n", model: { planner: writesPlan(plan) } },
  );
  const { github, maintainer, pull, settled } = world;
  await maintainer.push("main", { ...member("theirs"), ...lock("theirs") });
  await settled();
  const { packages } = JSON.parse(await maintainer.read(await headOf(world), "package-lock.json"));
  expect(Object.keys(packages)).toEqual(expect.arrayContaining(["node_modules/ours", "node_modules/theirs"]));

  github.faults.requireUpToDate = true;
  const [head, base] = [await headOf(world), await maintainer.push("main", { "README.md": "# Moved on\n" })];
  await settled();
  expect(await lastCommit(world)).toMatchObject({ parents: [head, base], isSigned: true });
  expect(resolutionsIn(world)).toEqual([]);
  expect(await maintainer.verdicts(pull)).toEqual(green);
});
