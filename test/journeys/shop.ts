import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { call, type Reply } from "../scripted-model/replies.ts";
import type { Script } from "../scripted-model/server.ts";
import { byRole, roleOf, writesPlan } from "../world/script.ts";
import { startWorld, type World } from "../world/world.ts";
import * as sample from "./sample.ts";

// A small repository with real tests, and one server that carries out many one-task plans in it.

/** The sample plan, with `task` as the list under its only task. */
export function planWith(task: string[], { title = "Change the shop", verification = "node test/label.test.js" } = {}) {
  const items = [...task, "Estimate: 20 lines"].map((item) => `- ${item}`).join("\n");
  return sample.plan
    .replace("Add a banner", title)
    .replace(/## Reuse.*(?=## Risks)/s, "## Reuse\n\nNone.\n\n")
    .replace(
      /### T1.*/s,
      () =>
        `### T1: Do the work\n\nAs the issue asks.\n\n${items}\n\n## Verification\n\n- Verify: \`${verification}\`\n`,
    );
}

export const write = (path: string, content: string) => call("write_file", { path, content });
export const edit = (path: string, old_text: string, new_text: string) =>
  call("edit_file", { path, old_text, new_text });
export const run = (command: string) => call("run", { command });

/** Makes these calls and finishes. If it is sent back, it insists. */
export function does(calls: Reply[], finish: object = {}): Script {
  const done = call("finish_task", { summary: "Done. All tests pass.", ...finish });
  return ({ step }) => (step === 0 ? [...calls, done] : done);
}

export const manifest = (fields: object) =>
  `${JSON.stringify({ name: "shop", type: "module", private: true, ...fields }, null, 2)}\n`;

export const testFile = (imports: string, ...tests: string[]) =>
  `import assert from "node:assert";\nimport { test } from "node:test";\n${imports}\n\n${tests.join("\n")}\n`;

export const adds = 'test("adds", () => {\n  assert.equal(total([1, 2]), 3);\n});';
export const rounds = 'test("rounds", () => {\n  assert.equal(total([0.1, 0.2]), 0.3);\n});';
export const totalTests = (...tests: string[]) => testFile('import { total } from "../src/total.js";', ...tests);

export const scripts = { test: "node test/total.test.js", smoke: "node tools/go.js" };

export const files = {
  ".github/planfirst.yml": "protectedPaths: [db]\n",
  ".github/workflows/ci.yml": "on: push\n",
  ".github/CODEOWNERS": "",
  ".gitignore": "dist\n",
  "package.json": manifest({ scripts }),
  "README.md": "# shop\n",
  "db/schema.sql": "create table orders (id int);\n",
  "src/total.js": "export const total = (prices) => Math.round(prices.reduce((a, b) => a + b, 0) * 100) / 100;\n",
  "src/label.js": 'export const label = (price) => "$" + price;\n',
  "test/total.test.js": totalTests(adds, rounds),
  "test/label.test.js":
    'import assert from "node:assert";\nimport { label } from "../src/label.js";\n\nassert.equal(label(1), "$1");\n',
  "tools/go.js": 'import { total } from "../src/total.js";\n\nprocess.exitCode = total([0.1, 0.2]) === 0.3 ? 0 : 1;\n',
};

export type Job = { task: string[]; model: Script };

/** Returns a function that takes one issue from its label to wherever the app stops. */
export function useShop() {
  const jobs: Job[] = [];
  const numberIn = ({ assignment }) => Number(/Shop job (\d+)/.exec(assignment)?.[1]);
  let world: World;

  beforeAll(async () => {
    const script = byRole({
      ...sample.honestModel,
      planner(conversation) {
        const number = numberIn(conversation);
        return writesPlan(planWith(jobs[number].task, { title: `Shop job ${number}` }))(conversation);
      },
      implementer: (conversation) => jobs[numberIn(conversation)].model(conversation),
    });
    world = await startWorld({ files, script, validate: true });
  });
  afterAll(async () => {
    await world.close();
    expect(world.github.violations).toEqual([]);
    expect(world.model.refusals).toEqual([]);
  });

  return async (job: Job) => {
    const { maintainer, settled } = world;
    const number = jobs.push(job) - 1;
    const pull = await maintainer.awaitPull(
      await maintainer.openIssue(`Shop job ${number}`, "Please.", ["plan first"]),
    );
    // The app compares each open plan with all the others.
    onTestFinished(async () => {
      await maintainer.octokit.rest.pulls.update({ ...maintainer.at, pull_number: pull, state: "closed" });
    });
    await maintainer.approve(pull);
    await settled();

    const requests = world.model.requests.filter((each) => roleOf(each) === "implementer" && numberIn(each) === number);
    const changed = (await maintainer.files(pull)).map(({ filename }) => filename);
    return {
      maintainer,
      settled,
      pull,
      requests,
      attempts: requests.filter(({ step }) => step === 0).length,
      check: (await maintainer.checks(pull)).T1,
      committed: changed.filter((path) => !path.startsWith("plans/")),
    };
  };
}

/** A check's summary as it reads on the page, without Markdown's escapes. */
export const textOf = (check) => check.output.summary.replace(/\\(\W)/g, "$1").replaceAll("\u200b", "");

/** `test.for` would cut the names short. */
export function testEach<Case extends { name: string }>(cases: Case[], body: (each: Case) => Promise<void>) {
  for (const each of cases) test(each.name, () => body(each));
}
