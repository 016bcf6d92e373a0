import { expect, test } from "vitest";
import { call } from "../scripted-model/replies.ts";
import { attemptOf, taskOf, writesPlan } from "../world/script.ts";
import { creates, planWithTasks } from "./implementing.ts";
import { anApprovedPlan, aPlanInReview } from "./journey.ts";
import { aRegistry } from "./registry.ts";
import { oneTaskPlan } from "./sample.ts";
import { does, planWith, run, write } from "./shop.ts";

// Repositories as teams have them, with no settings file.

const green = { planfirst: "success", T1: "success", Verification: "success" };
const verification = "node test/greet.test.js";
const plans = (task: string[], overall = verification) => writesPlan(planWith(task, { verification: overall }));
const pathsIn = (files) => files.map(({ filename }) => filename).filter((path) => !path.startsWith("plans/"));
const asserts = (expression: string) => `import assert from "node:assert";\n\nassert.ok(${expression});\n`;

test("with no lock file, CI's install and build run, the status says so, and no lock file is committed", async () => {
  const registry = await aRegistry({ "pad@1.0.0": "export default 1;\n" });
  const { "package-lock.json": _, ...project } = registry.projectUsing("pad", "1.0.0");
  const steps = ["npm install", "sudo apt-get install fonts", "cp README.md built.md", "npm test"];
  const ci = {
    on: "push",
    jobs: {
      test: { "runs-on": "ubuntu-latest", services: { r: { image: "redis" } }, steps: steps.map((run) => ({ run })) },
    },
  };
  const { maintainer, pull, settled } = await aPlanInReview({
    files: { ...project, "README.md": "Old.\n", ".github/workflows/ci.yml": JSON.stringify(ci) },
    env: { PLANFIRST_SETUP_HOSTS: registry.host },
    model: {
      planner: plans(["Edit: `README.md`", "Verify: `grep -q New built.md && npm ls pad`"]),
      implementer: does([write("README.md", "New.\n"), write("yarn.lock", "")]),
    },
  });
  const status = await maintainer.status(pull);
  expect(status).toMatch(
    /Setup, from .*ci\.yml.*npm install\ncp README.md built.md\n.*need root.*apt-get install fonts/s,
  );
  expect(status).toContain("`redis-server --port 6379");

  await maintainer.approve(pull);
  await settled();
  expect(await maintainer.verdicts(pull)).toEqual(green);
  expect(pathsIn(await maintainer.files(pull))).toEqual(["README.md"]);
});

test("a missing program is named before approval, costs no attempt, and a Setup line mends it once approved", async () => {
  const install = String.raw`printf '#!/bin/sh\ngrep -q New README.md' > ~/.local/bin/checker; chmod +x ~/.local/bin/checker`;
  const plan = planWith(["Edit: `README.md`", "Verify: `checker`"], { verification });
  const { maintainer, pull, branch, settled, conversations } = await aPlanInReview({
    model: { planner: writesPlan(plan), implementer: does([write("README.md", "New.\n")]) },
  });
  expect(await maintainer.status(pull)).toContain("`checker` is not installed. Ask for a `Setup` line");

  await maintainer.approve(pull);
  await settled();
  expect(await maintainer.messages(pull)).toEqual([expect.stringMatching(/`checker` is not installed.*`Setup` line/)]);
  expect(conversations("implementer").map(attemptOf)).toEqual([1]);

  const mended = plan.replace("## Verification\n\n", () => `## Verification\n\n- Setup: \`${install}\`\n`);
  await maintainer.push(branch, { [(await maintainer.plan(pull)).path]: mended });
  await settled();
  expect(await maintainer.status(pull)).toMatch(/`checker` is not installed.*Approving lets `printf/s);

  await maintainer.approve(pull);
  await settled();
  expect(await maintainer.verdicts(pull)).toEqual(green);
  expect((await maintainer.pull(pull)).body).toMatch(/planfirst\.yml.*```yaml\nsetup:\n {2}- printf/s);
});

test("planned files that git ignores are named before approval, and land", async () => {
  const word = "export const word = 1;\n";
  const { maintainer, pull, settled } = await aPlanInReview({
    files: { ".gitignore": ".env*\nlib/\n" },
    model: {
      planner: plans(["Create: `.env.example`", "Create: `src/lib/word.js`", "Verify: `node src/lib/word.js`"]),
      implementer: does([write(".env.example", "A=\n"), write(".env", "A=1\n"), write("src/lib/word.js", word)]),
    },
  });
  expect(await maintainer.status(pull)).toContain("Git ignores `src/lib/word.js`, by `lib/` in `.gitignore`");

  await maintainer.approve(pull);
  await settled();
  expect(await maintainer.verdicts(pull)).toEqual(green);
  expect(pathsIn(await maintainer.files(pull))).toEqual([".env.example", "src/lib/word.js"]);
});

test("a plan that breaks the repository's rule for Markdown is found out before approval, and can be made to fit", async () => {
  const lint = "! grep -rL SPDX --include=*.md . | grep .";
  const header = "<!-- SPDX-License-Identifier: MIT -->\n\n";
  const plan = oneTaskPlan.replace("## Verification\n\n", "## Verification\n\n- Verify: `sh lint.sh`\n");
  const { maintainer, pull, branch, settled } = await aPlanInReview({
    files: { "lint.sh": lint, "README.md": header, "AGENTS.md": header },
    model: { planner: writesPlan(plan) },
  });
  expect(await maintainer.status(pull)).toMatch(/`sh lint.sh` passes on `main` at \w+, but fails with the plan file/);
  expect(await maintainer.status(pull)).not.toContain("Preflight passed");

  await maintainer.push(branch, { [(await maintainer.plan(pull)).path]: header + plan });
  await settled();
  expect(await maintainer.status(pull)).toContain("Preflight passed");
});

test("commits, the title, the branch and the description follow the repository's ways", async () => {
  const template = "## Why\n\n## Checklist\n\n- [x] I tested it";
  const { maintainer, pull, branch, conversations } = await anApprovedPlan({
    files: { "commitlint.config.js": "", ".github/pull_request_template.md": template },
    settings: "branchPrefix: feature/\n",
    model: { planner: writesPlan(oneTaskPlan) },
  });

  expect(await maintainer.verdicts(pull)).toEqual(green);
  const { title, body } = await maintainer.pull(pull);
  expect([branch, title]).toEqual(["feature/1-add-a-banner", "feat: add a banner"]);
  expect(body).toMatch(/## Done.*planfirst:end -->\n\n## Why\n\n## Checklist\n\n- \[ \] I tested it$/s);
  expect((await maintainer.commits(pull)).map(({ commit }) => commit.message.trim())).toEqual([
    "docs: add the plan for #1",
    expect.stringMatching(/^feat: [a-z].*\n\nPlan-Task: T1$/),
  ]);
  expect(conversations("planner")[0].system).toContain("Conventional Commits");
});

test("a second attempt sees the first in git diff, and a follow-up gets the pull request's diff", async () => {
  const { maintainer, pull, settled, model } = await anApprovedPlan({
    model: {
      planner: plans(["Create: `notes.md`", "Verify: `grep -q right notes.md`"]),
      implementer(conversation) {
        if (taskOf(conversation) !== "T1") return does([write("notes.md", "right, and more\n")])(conversation);
        if (attemptOf(conversation) === 1) return does([write("notes.md", "wrong\n")])(conversation);
        return conversation.step === 0 ? run("git diff") : does([write("notes.md", "right\n")])({ step: 0 });
      },
    },
  });
  expect(model.requests.filter(taskOf).at(-1).results).toEqual([expect.stringContaining("+wrong")]);

  await maintainer.say(pull, "/plan say more");
  await settled();
  const { assignment } = model.requests.filter(taskOf).at(-1);
  expect(assignment).toMatch(/holds so far.*\+right\n.*Current task: Follow-up.*may change:\n- notes\.md/s);
});

test("a note that a later task replaces is gone from the summary", async () => {
  const notes = { T1: { note: "Totals are floats." }, T2: { note: "Totals are cents.", replaces: "N1" } };
  const { maintainer, pull } = await anApprovedPlan({
    model: {
      planner: writesPlan(
        planWithTasks(creates("T1"), creates("T2")).replace(/(### T2.*?)(- Estimate)/s, "$1- Depends on: T1\n$2"),
      ),
      implementer: (conversation) =>
        does([write(`src/${taskOf(conversation)}.js`, asserts("true")), call("remember", notes[taskOf(conversation)])])(
          conversation,
        ),
    },
  });
  expect((await maintainer.pull(pull)).body.match(/Totals are \w+/g)).toEqual(["Totals are cents"]);
});
