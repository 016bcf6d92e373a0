import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { passed } from "../../src/run/command-result.ts";
import type { Sandbox } from "../../src/sandbox/sandbox.ts";
import type { Sample, Task } from "./tasks.ts";

const timeoutMs = 5 * 60_000;

export type Subject = { sandbox: Sandbox; repository: string; commit: string; signal: AbortSignal };

export type TestRun = { passed: boolean; output: string };

export function runOwnTests(sample: Sample, subject: Subject): Promise<TestRun> {
  return runTests(sample, ownTests(sample), subject);
}

/** The sample's own tests run too, as they were before the change, so that weakening one gains nothing. */
export function runHiddenTests({ sample, directory }: Task, subject: Subject): Promise<TestRun> {
  return runTests(sample, [...ownTests(sample), join(directory, sample.language.hiddenFile)], subject);
}

function ownTests({ directory, language }: Sample): string[] {
  const folder = join(directory, language.testFolder);
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
    entry.isFile() ? join(folder, entry.name) : [],
  );
}

/** `files` take the place of the commit's tests in a workspace that is thrown away. They never enter the repository. */
async function runTests({ language }: Sample, files: string[], subject: Subject): Promise<TestRun> {
  const { sandbox, repository, commit, signal } = subject;
  const tests = files.map((file) => ({ name: basename(file), text: readFileSync(file, "utf8") }));
  const workspace = await sandbox.open({ gitDir: join(repository, ".git"), commit, env: {}, signal });
  try {
    await workspace.run(`rm -rf ${language.testFolder}`, { timeoutMs });
    for (const { name, text } of tests) {
      const written = await workspace.files.write(`${language.testFolder}/${name}`, text);
      if (written.kind !== "written") throw new Error(`The tests could not be put in place. ${written.reason}`);
    }
    const result = await workspace.run(language.command, { timeoutMs });
    // Code that ends the process early leaves an exit status of 0, and tests that never ran.
    const declared = tests.flatMap(({ text }) => text.match(language.declaration) ?? []).length;
    const allRan = Number(language.passedCount.exec(result.output)?.[1]) === declared;
    return { passed: passed(result) && allRan, output: result.output };
  } finally {
    await workspace.close();
  }
}
