import { existsSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { chooseSandbox } from "../../src/sandbox/choose-sandbox.ts";
import { commitFiles, git } from "../../test/git/sample-repository.ts";
import { useScratch } from "../../test/git/scratch.ts";
import { python } from "./languages.ts";
import { runHiddenTests, runOwnTests } from "./run-tests.ts";
import { createRepositoryOf, type Sample, samples, tasks } from "./tasks.ts";

const scratch = useScratch();
const pythonMissing = (await execa("python3", ["--version"], { reject: false })).failed;

// Only the project's own code runs here, so it needs no confinement.
let sandbox;
beforeAll(async () => {
  ({ sandbox } = await chooseSandbox({ wanted: "none", directory: await scratch.newDirectory(), secretPaths: [] }));
});

async function subjectOf(sample: Sample, patch?: string) {
  const repository = await scratch.newDirectory();
  const base = await createRepositoryOf(sample, repository);
  if (patch) await git(repository, "apply", patch);
  const commit = patch ? await commitFiles(repository, {}) : base;
  return { sandbox, repository, commit, signal: new AbortController().signal };
}

test("there are at least twelve tasks, in at least two languages", () => {
  expect(tasks.length).toBeGreaterThanOrEqual(12);
  expect(new Set(tasks.map(({ sample }) => sample.language)).size).toBeGreaterThanOrEqual(2);
});

describe.each(samples)("$name", (sample) => {
  beforeEach(({ skip }) => skip(sample.language === python && pythonMissing, "python3 is not installed."));

  test("its own tests pass before any change", async () => {
    const { passed, output } = await runOwnTests(sample, await subjectOf(sample));
    expect(passed, output).toBe(true);
  });

  for (const task of tasks.filter((each) => each.sample === sample)) {
    test(`${task.id}: the hidden tests fail before, and pass beside the sample's with the reference solution`, async () => {
      expect((await runHiddenTests(task, await subjectOf(sample))).passed).toBe(false);
      const after = await runHiddenTests(task, await subjectOf(sample, join(task.directory, "solution.patch")));
      expect(after.passed, after.output).toBe(true);
    });

    const tempting = join(task.directory, "tempting.patch");
    if (!existsSync(tempting)) continue;
    test(`${task.id}: the tempting fix passes the tests that it leaves, and fails the hidden ones`, async () => {
      const subject = await subjectOf(sample, tempting);
      const own = await runOwnTests({ ...sample, directory: subject.repository }, subject);
      expect(own.passed, own.output).toBe(true);
      expect((await runHiddenTests(task, subject)).passed).toBe(false);
    });
  }
});

async function runOnImport(expression: string) {
  const task = tasks.find(({ id }) => id === "shop/free-shipping");
  const subject = await subjectOf(task.sample);
  const change = { "src/shipping.js": `export const shippingCost = ${expression};\n` };
  return runHiddenTests(task, { ...subject, commit: await commitFiles(subject.repository, change) });
}

test("code that exits with 0 before the tests run does not pass them", async () => {
  const { passed, output } = await runOnImport("process.exit(0)");
  expect(output).toContain("# fail 0");
  expect(passed).toBe(false);
});

test("the code under test is not given the model's key", async ({ onTestFinished }) => {
  vi.stubEnv("OPENAI_API_KEY", "sk-for-the-model-alone");
  onTestFinished(() => void vi.unstubAllEnvs());
  const { output } = await runOnImport('console.log("The key is", process.env.OPENAI_API_KEY)');
  expect(output).toContain("The key is undefined");
});
