import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ENV_FILE } from "../../src/cli/env-file.ts";
import type { SandboxSettings } from "../../src/config/sandbox-settings.ts";
import { chooseSandbox } from "../../src/sandbox/choose-sandbox.ts";
import type { Sandbox } from "../../src/sandbox/sandbox.ts";
import { buildServer } from "../../test/world/build.ts";
import { attempt } from "./attempt.ts";
import { type Report, resultOf } from "./report.ts";
import { runOwnTests } from "./run-tests.ts";
import { type Score, total } from "./score.ts";
import { createRepositoryOf, type Sample, type Task, tasksDirectory } from "./tasks.ts";

type Options = { sandbox: SandboxSettings; keep: string | undefined; signal: AbortSignal };

/** Attempts the tasks in turn. A failure that is not the model's ends it, with the scores that it has by then. */
export async function evaluate(tasks: Task[], options: Options): Promise<Omit<Report, "models">> {
  const { keep, signal } = options;
  const scores: Score[] = [];
  const build = await buildServer();
  const scratch = await mkdtemp(join(tmpdir(), "planfirst-eval-"));
  try {
    const sandbox = await findSandbox(options.sandbox, join(scratch, "workspaces"));
    for (const sample of new Set(tasks.map((task) => task.sample))) {
      await checkSample(sample, sandbox, join(scratch, sample.name), signal);
    }
    for (const task of tasks) {
      console.error(`\n=== ${task.id} (${scores.length + 1} of ${tasks.length})`);
      const directory = keep ?? join(scratch, "tasks");
      const score = await attempt(task, { main: build.main, sandbox, directory, signal });
      console.error(`=== ${task.id}: ${resultOf(score)}\n`);
      scores.push(score);
    }
    return { tasks: scores, total: total(scores), stopped: null };
  } catch (error) {
    return { tasks: scores, total: null, stopped: signal.aborted ? "It was interrupted." : error.message };
  } finally {
    await Promise.all([build.remove(), rm(scratch, { recursive: true, force: true })]);
  }
}

/** The commands choose from the same settings, so what this sandbox cannot read, the model cannot either. */
async function findSandbox(settings: SandboxSettings, directory: string): Promise<Sandbox> {
  const choice = await chooseSandbox({ ...settings, directory, secretPaths: [tasksDirectory, ENV_FILE] });
  if (choice.kind === "missing") throw new Error(`There is no sandbox. ${choice.reason}`);
  if (!choice.sandbox.confines) {
    console.error("PLANFIRST_SANDBOX is none: the model's code can read all that you can, the hidden tests included.");
  }
  return choice.sandbox;
}

/** A missing interpreter would otherwise be paid for in tokens, and then held against the model. */
async function checkSample(sample: Sample, sandbox: Sandbox, repository: string, signal: AbortSignal): Promise<void> {
  const commit = await createRepositoryOf(sample, repository);
  const { passed, output } = await runOwnTests(sample, { sandbox, repository, commit, signal });
  if (passed) return;
  throw new Error(
    `The tests of ${sample.name} fail in the sandbox before any change. Install what they lack, or choose other tasks.\n${output}`,
  );
}
