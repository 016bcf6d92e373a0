import type { FileChange, Sha } from "../../git/objects.ts";
import type { TestChange } from "../../proof/changed-tests.ts";
import { isTestFile } from "../../proof/file-kinds.ts";
import { type Commands, commandsFor, holdsTests, withOldInlineTests, withTripwires } from "../../proof/old-tests.ts";
import type { OldTestResult } from "../../proof/proof.ts";
import { readTests } from "../../proof/read-tests.ts";
import { namedIn, newLines } from "../../proof/test-output.ts";
import { type CommandResult, passed } from "../../run/command-result.ts";
import type { Workspace } from "../../sandbox/sandbox.ts";
import { nullIfSetupFailed, onCleanCheckout } from "../checkout.ts";
import type { JobContext } from "../context.ts";
import { parse } from "./parse.ts";
import { runApproved, runTwiceIfFailing, staleCacheGuard, withTexts } from "./trial.ts";

const MAX_COMMANDS = 12;
const MAX_BLAMED_FILES = 20;

export type OldTests = {
  /** Where the old tests are from, and the change's own commit. */
  base: Sha;
  commit: Sha;
  /** All that differs in the tests between the two. */
  changes: TestChange[];
  /** Those of `changes` whose old versions must still pass. */
  wanted: TestChange[];
  commands: Commands;
  isDeclared(path: string): boolean;
};

/** `failure` is a run that shows a change of behaviour which the plan does not declare. */
export type OldTestsRun = { results: OldTestResult[]; failure: CommandResult | null };

type Trial = OldTests & { context: JobContext; workspace: Workspace; guard: ReturnType<typeof staleCacheGuard> };

/** Runs the base's version of the tests against the new code. `workspace` holds the change, before and afterwards. */
export async function runOldTests(context: JobContext, workspace: Workspace, old: OldTests): Promise<OldTestsRun> {
  const { changes, wanted, isDeclared } = old;
  if (wanted.length === 0) return { results: [], failure: null };
  const trial = { ...old, context, workspace, guard: staleCacheGuard(context.signal) };
  for (const { file } of changes) await trial.guard(file.path, file.after ?? "");

  let { results, failure } = await runVersion(trial, changes, wanted);
  if (failure && results.some(({ declared, verdict }) => declared && verdict === "fails")) {
    // A declared failure can hide others, as one that stops the compiler does. So the other tests run again without it.
    const others = wanted.filter((change) => holdsTests(change) && !isDeclared(change.file.path));
    const again = others.length > 0 ? await runVersion(trial, others, others) : { results: [], failure: null };
    const named = results.filter(({ path, declared }) => declared || !wanted.some(({ file }) => file.path === path));
    results = [...named, ...again.results.filter(({ path }) => !named.some((each) => each.path === path))];
    failure = again.failure ?? (named.some(({ declared }) => !declared) ? failure : null);
  }
  await show(
    trial,
    old.commit,
    changes.map(({ file }) => ({ path: file.path, text: file.after ?? "" })),
  );
  return { results, failure };
}

/** With `reverted` as they were on the base, tries commands until each of `wanted` is seen to run, or one fails. */
async function runVersion(trial: Trial, reverted: TestChange[], wanted: TestChange[]): Promise<OldTestsRun> {
  const { context, workspace } = trial;
  const commit = await withOldVersions(trial, reverted);
  const texts = reverted.map(({ file }) => ({ path: file.path, text: file.before ?? "" }));
  const isNew = (path: string): boolean => reverted.some(({ file }) => file.path === path && file.status === "added");
  const paths = wanted.filter(holdsTests).map(({ file }) => file.path);
  const wired = wanted.map((change, index) => ({ change, wires: withTripwires(change, index) }));
  const seen = new Set<string>();
  const isOpen = ({ wires }: (typeof wired)[number]): boolean => !wires?.words.every((word) => seen.has(word));
  let anyPassed = false;

  for (const command of commandsFor(paths, trial.commands, isNew).slice(0, MAX_COMMANDS)) {
    const open = wired.filter(isOpen);
    if (open.length === 0) break;
    await show(trial, commit, texts);
    const { run } = await runTwiceIfFailing(context, workspace, command);
    if (!passed(run)) {
      // A command that fails on the base too, such as one that asks for a new test by name, shows nothing.
      const onBase = await onCleanCheckout(context, trial.base, (old) => runApproved(context, old, command)).catch(
        nullIfSetupFailed,
      );
      if (onBase && passed(onBase))
        return { results: await blame(trial, wanted, newLines(run.output, onBase.output)), failure: run };
      continue;
    }
    anyPassed = true;
    // Some runners stop at the first file that fails, so the rest get another run.
    for (let files = open.flatMap(({ wires }) => wires ?? []); files.length > 0; ) {
      await show(trial, await withTexts(context, commit, files), files);
      const { output } = await runApproved(context, workspace, command);
      for (const word of files.flatMap(({ words }) => words)) if (output.includes(word)) seen.add(word);
      const unseen = files.filter(({ words }) => !words.some((word) => seen.has(word)));
      files = unseen.length < files.length ? unseen : [];
    }
  }
  const results = wired.map(({ change: { file }, wires }): OldTestResult => {
    // Nothing shows which commands use a helper or a fixture, so all of them were run.
    const ran = wires ? wires.words.some((word) => seen.has(word)) : anyPassed;
    return { path: file.path, verdict: ran ? "passes" : "not-run", failing: [], declared: trial.isDeclared(file.path) };
  });
  return { results, failure: null };
}

async function withOldVersions({ context, commit, base }: Trial, changes: TestChange[]): Promise<Sha> {
  const whole = new Set(changes.map(({ file }) => file.path).filter(isTestFile));
  const backwards: FileChange[] = await context.clone.changes(commit, base);
  const reverted = await context.clone.withChanges(
    commit,
    backwards.filter(({ path }) => whole.has(path)),
  );
  const inline = changes.filter(({ file }) => !whole.has(file.path) && file.status === "modified");
  return withTexts(
    context,
    reverted,
    inline.map((change) => ({ path: change.file.path, text: withOldInlineTests(change) })),
  );
}

async function show({ workspace, guard }: Trial, commit: Sha, texts: { path: string; text: string }[]): Promise<void> {
  for (const { path, text } of texts) await guard(path, text);
  await workspace.restore(commit);
}

/** Which files a failure is about: those whose tests it names, else those that it names, else all that were put back. */
async function blame(
  { context, base, isDeclared }: Trial,
  wanted: TestChange[],
  failure: string,
): Promise<OldTestResult[]> {
  const onBase = context.clone.files(base);
  const own = wanted.map(({ file, before }) => ({ path: file.path, tests: before.tests }));
  const ownNames = own.flatMap(({ tests }) => tests.map(({ name }) => name));
  // An old helper or fixture can fail a test file that the change left alone.
  const mentioned = (await onBase.list("")).filter((path) => isTestFile(path) && failure.includes(path));
  for (const path of mentioned.filter((each) => !own.some((file) => file.path === each)).slice(0, MAX_BLAMED_FILES)) {
    const file = await onBase.read(path);
    const { tests } = readTests(path, await parse(path, file.kind === "text" ? file.text : null));
    own.push({ path, tests: tests.filter(({ name }) => !ownNames.some((other) => other.includes(name))) });
  }
  const files = own.map(({ path, tests }) => ({
    path,
    failing: [...new Set(namedIn(failure, tests).map(({ name }) => name))],
  }));
  const named = files.filter(({ failing }) => failing.length > 0);
  const putBack = files.slice(0, wanted.length);
  const byPath = putBack.filter(({ path }) => failure.includes(path));
  const blamed = [named, byPath].find(({ length }) => length > 0) ?? putBack;
  return blamed.map((file) => ({ ...file, verdict: "fails", declared: isDeclared(file.path) }));
}
