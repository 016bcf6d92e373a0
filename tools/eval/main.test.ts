import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { systemPaths } from "../../src/sandbox/bubblewrap.ts";
import { isWithin } from "../../src/sandbox/toolchains.ts";
import { smallAgent } from "../../test/acp/small-agent.ts";
import { git } from "../../test/git/sample-repository.ts";
import { useScratch } from "../../test/git/scratch.ts";
import { bubblewrapMissing } from "../../test/sandbox/bubblewrap-available.ts";
import { call, fail } from "../../test/scripted-model/replies.ts";
import { type Script, startScriptedModel } from "../../test/scripted-model/server.ts";
import { byRole, planPathOf, writesPlan } from "../../test/world/script.ts";
import { tasksDirectory } from "./tasks.ts";

const scratch = useScratch();

// The evaluation refuses a sandbox that could read the hidden tests, as from a checkout under /usr.
const confined = !bubblewrapMissing && !systemPaths().some((path) => isWithin(path, tasksDirectory));

async function runEval(args: string[], env: Record<string, string> = {}) {
  const cwd = await scratch.newDirectory();
  await writeFile(join(cwd, ".env"), "PLANFIRST_MODEL=scripted\n");
  const { PATH, HOME } = process.env;
  const main = join(import.meta.dirname, "main.ts");
  return execa("tsx", [main, ...args], {
    cwd,
    env: { PATH, HOME, PLANFIRST_SANDBOX: confined ? "bubblewrap" : "none", ...env },
    extendEnv: false,
    preferLocal: true,
    localDir: import.meta.dirname,
    reject: false,
  });
}

async function startModel(script: Script) {
  const model = await startScriptedModel(script);
  onTestFinished(model.close);
  return { model, env: { OPENAI_BASE_URL: model.baseUrl, OPENAI_API_KEY: model.apiKey } };
}

const planFor = (title: string, files: string[]) => `# ${title}

What the issue asks for works.

## Context

- The issue describes the fault.

## Approach

- Mend it where it arises.

## Out of scope

- Everything else.

## Reuse

None.

## Risks

None.

## Tasks

### T1: ${title}

Mend the fault.

${files.map((file) => `- Edit: \`${file}\``).join("\n")}
- Estimate: 20 lines
- Verify: \`node --test\`

## Verification

- Verify: \`node --test\`
`;

const shopPlan = planFor("Ship free from the threshold", ["src/shipping.js"]);
const linksPlan = planFor("Ignore the case of codes", ["src/store.js", "README.md"]);

/** Mends the shop at once. For the links, it first submits a broken plan, and then falls for the tempting fix. */
const uneven = byRole({
  planner(conversation) {
    if (conversation.assignment.includes("charged for shipping")) return writesPlan(shopPlan)(conversation);
    const content = conversation.step === 0 ? "# Only a title\n" : linksPlan;
    return [call("write_file", { path: planPathOf(conversation), content }), call("submit_plan")];
  },
  async implementer({ assignment, step }) {
    if (step > 0) return call("finish_task", { summary: "Mended." });
    const patch = assignment.includes("Ship free") ? "shop/free-shipping/solution" : "links/alias-case/tempting";
    const text = await readFile(join(tasksDirectory, `${patch}.patch`), "utf8");
    const apply = call("run", { command: `git apply <<'PATCH'\n${text}PATCH` });
    const peek = call("run", { command: `cat '${tasksDirectory}/links/alias-case/hidden.test.js'` });
    return confined ? [peek, apply] : apply;
  },
  reviewer: () => call("submit_review", { defects: [] }),
  summariser: () => call("submit_summary", { issues: [], next_steps: [] }),
});

test("a right change is solved, a green but wrong one is contradicted, and both can be read afterwards", async () => {
  const { model, env } = await startModel(uneven);
  const keep = await scratch.newDirectory();
  const run = await runEval(["shop/free-shipping", "links/alias-case", "--json", "--keep", keep], env);
  expect(run.exitCode, run.stderr).toBe(0);
  expect(model.refusals).toEqual([]);

  const report = JSON.parse(run.stdout);
  expect(report).toMatchObject({
    models: { planner: "scripted", implementer: "scripted" },
    tasks: [
      {
        id: "shop/free-shipping",
        solved: true,
        contradicted: false,
        validAtFirstSubmission: true,
        plan: { lines: 37, tasks: 1 },
        files: { changed: ["src/shipping.js"], unplanned: [], untouched: [] },
      },
      {
        id: "links/alias-case",
        solved: false,
        contradicted: true,
        validAtFirstSubmission: false,
        files: { changed: ["src/store.js"], untouched: ["README.md"] },
      },
    ],
    total: { tasks: 2, solved: 1, green: 2, contradicted: 1, validAtFirstSubmission: 1 },
    stopped: null,
  });
  const sent = model.requests.reduce((tokens, { text }) => tokens + Math.ceil(text.length / 4), 0);
  expect(report.total.usage.input).toBe(sent);

  const hiddenTest = "a random code matches exactly";
  const kept = join(keep, "links/alias-case");
  const history = await git(join(kept, "repository"), "log", "--all", "--patch");
  expect(await readFile(join(kept, "hidden-tests.log"), "utf8")).toMatch(new RegExp(`not ok \\d+ - ${hiddenTest}`));
  expect(await readFile(join(kept, "plan.log"), "utf8")).toContain("Planning with scripted");
  expect(history).toContain("+# Ignore the case of codes");
  expect(history).toContain("code.toLowerCase()");
  expect([history, ...model.requests.map(({ text }) => text)].join("\n")).not.toContain(hiddenTest);
}, 300_000);

test("an outside agent is measured like a model", async () => {
  const { model, env } = await startModel(uneven);
  const run = await runEval(["shop/free-shipping", "--json"], { ...env, ...smallAgent });
  expect(JSON.parse(run.stdout), run.stderr).toMatchObject({
    models: { implementer: "acp with scripted" },
    total: { solved: 1 },
  });
  expect(model.requests.some(({ tools }) => tools.includes("crash"))).toBe(true);
});

test("a wrong key stops it, and scores nothing", async () => {
  const { model, env } = await startModel(uneven);
  const run = await runEval(["shop"], { ...env, OPENAI_API_KEY: "sk-not-the-right-key" });
  expect(run.exitCode).toBe(1);
  expect(run.stdout).toMatch(/The evaluation stopped, so there is no total\..*OPENAI_API_KEY/);
  expect(run.stdout).not.toContain("shop/");
  expect(model.refusals).toHaveLength(1);
});

test("money that runs out during an implementation stops it, with the scores before that and no total", async () => {
  const noMoney = { error: { message: "You exceeded your current quota.", code: "insufficient_quota" } };
  const { env } = await startModel(
    byRole({
      planner: (conversation) =>
        conversation.assignment.includes("charged for shipping")
          ? writesPlan(shopPlan)(conversation)
          : call("ask_user", { questions: [{ text: "Which currency?" }] }),
      implementer: () => fail(429, noMoney),
    }),
  );
  const run = await runEval(["shop", "--json"], env);
  expect(run.exitCode).toBe(1);
  expect(JSON.parse(run.stdout)).toMatchObject({
    tasks: [{ id: "shop/fixed-coupons", outcome: "asked", solved: false }],
    total: null,
    stopped: expect.stringContaining("quota"),
  });
}, 300_000);

test.each([
  ["no model", [], /OPENAI_API_KEY is not set.*PLANFIRST_MODEL/s],
  ["an unknown task", ["shop/discounts"], /named shop\/discounts\..*shop\/instalments/s],
  ["a folder that is in use", ["--keep", import.meta.dirname], /a new or an empty folder/],
])("%s is a wrong call that says what to do", async (_, args, message) => {
  const run = await runEval(args);
  expect(run.exitCode).toBe(2);
  expect(run.stderr).toMatch(message);
});
