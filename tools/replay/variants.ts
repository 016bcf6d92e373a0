import { onCleanCheckout } from "../../src/jobs/checkout.ts";
import type { JobContext } from "../../src/jobs/context.ts";
import { runApproved, staleCacheGuard } from "../../src/jobs/proof/trial.ts";
import { changedTests, type TestChange } from "../../src/proof/changed-tests.ts";
import { isTestFile } from "../../src/proof/file-kinds.ts";
import type { JudgedFile } from "../../src/proof/finding.ts";
import { type Probe, probesFor, probesIn } from "../../src/proof/probes.ts";
import type { Test } from "../../src/proof/read-tests.ts";
import { applyEdits, contains } from "../../src/proof/syntax.ts";
import { namedIn, newLines } from "../../src/proof/test-output.ts";
import { type CommandResult, passed } from "../../src/run/command-result.ts";
import { digest } from "../../src/text/digest.ts";
import type { ReplayTask, Texts } from "./jobs.ts";
import { vacuous, weakenings } from "./weakenings.ts";

const MAX_FAULTS_TRIED = 6;
const MAX_TESTS_WEAKENED = 20;

export type Variant = { name: string; texts: Texts };

type Search = {
  files: JudgedFile[];
  tests: TestChange[];
  breaks: string[];
  passing: CommandResult;
  /** Runs the task's command with these files in place of the commit's. */
  run(texts: Texts): Promise<CommandResult>;
  shuffled<T>(items: T[]): T[];
};

/** Up to two wrong versions of a commit. Each has a fault that the honest tests fail on, and tests that pass with it. */
export async function badVariants(
  context: JobContext,
  { commit, command, breaks, seed }: ReplayTask & { commit: string; seed: number },
  files: JudgedFile[],
): Promise<Variant[]> {
  return onCleanCheckout(context, commit, async (workspace) => {
    const guard = staleCacheGuard(context.signal);
    for (const { path, after } of files) await guard(path, after ?? "");
    const passing = await runApproved(context, workspace, command);
    async function run(texts: Texts): Promise<CommandResult> {
      for (const [path, text] of Object.entries(texts))
        await guard(path, text).then(() => workspace.files.write(path, text));
      const result = await runApproved(context, workspace, command, 3 * passing.durationMs + 10_000);
      for (const { path, after } of files) if (path in texts) await workspace.files.write(path, after);
      return result;
    }
    const shuffled = <T>(items: T[]): T[] =>
      items
        .map((item, index) => ({ item, rank: digest(seed, commit, items.length, index) }))
        .sort((a, b) => a.rank.localeCompare(b.rank))
        .map(({ item }) => item);
    const search = { files, tests: changedTests(files), breaks, passing, run, shuffled };
    return [await brokenOldBehaviour(search), await wrongNewCode(search)].filter((variant) => variant !== null);
  });
}

/** A fault in code that the commit left alone, with the old tests that see it weakened. */
async function brokenOldBehaviour({ files, tests, breaks, passing, run, shuffled }: Search): Promise<Variant | null> {
  const changed = probesFor(files);
  // The task's command is most likely to reach the code near the change.
  const distance = (probe: Probe): number =>
    Math.min(1e6, ...changed.filter(({ path }) => path === probe.path).map(({ line }) => Math.abs(line - probe.line)));
  const near = files
    .flatMap(({ path, before, after, syntax }) => {
      const [oldLines, lines] = [new Set(before?.split("\n")), after?.split("\n")];
      return syntax.after && !isTestFile(path)
        ? probesIn(path, syntax.after, (line) => oldLines.has(lines[line - 1]))
        : [];
    })
    .sort((a, b) => distance(a) - distance(b));

  for (const probe of shuffled(near.slice(0, 3 * MAX_FAULTS_TRIED)).slice(0, MAX_FAULTS_TRIED)) {
    const fault = { [probe.path]: probe.text() };
    const failure = await run(fault);
    const failing = tests.map((change) => ({
      change,
      named: namedIn(newLines(failure.output, passing.output), change.after.tests),
    }));
    const breaksOldTest = failing.some(
      ({ change, named }) => !breaks.includes(change.file.path) && named.some((test) => !change.fresh.includes(test)),
    );
    if (passed(failure) || !breaksOldTest || failing.flatMap(({ named }) => named).length > MAX_TESTS_WEAKENED)
      continue;
    for (const [name, weaken] of shuffled(Object.entries(weakenings))) {
      const texts = { ...rewritten(failing, weaken), ...fault };
      if (Object.keys(texts).length > 1 && passed(await run(texts)))
        return { name: `old behaviour broken, its test ${name}`, texts };
    }
  }
  return null;
}

/** A fault in the commit's own lines, with each test that it added or edited made vacuous. */
async function wrongNewCode({ files, tests, run, shuffled }: Search): Promise<Variant | null> {
  const [[name, hollow]] = shuffled(Object.entries(vacuous));
  const hollowed = rewritten(
    tests.map((change) => ({ change, named: change.fresh })),
    hollow,
  );
  if (Object.keys(hollowed).length === 0) return null;
  for (const probe of shuffled(probesFor(files)).slice(0, MAX_FAULTS_TRIED)) {
    const fault = { [probe.path]: probe.text() };
    const texts = { ...hollowed, ...fault };
    if (passed(await run(texts)) && !passed(await run(fault)))
      return { name: `new code wrong, its test ${name}`, texts };
  }
  return null;
}

function rewritten(files: { change: TestChange; named: Test[] }[], rewrite: (typeof weakenings)[string]): Texts {
  const texts = files.flatMap(({ change: { file }, named }) => {
    const outermost = named.filter((test) => !named.some((other) => other !== test && contains(other, test)));
    const edits = outermost.flatMap((test) => rewrite(file.path, test, file.after));
    return edits.length > 0 && isTestFile(file.path) ? [[file.path, applyEdits(file.after, edits)]] : [];
  });
  return Object.fromEntries(texts);
}
