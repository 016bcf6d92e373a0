import type { Sha } from "../../git/objects.ts";
import type { TestChange } from "../../proof/changed-tests.ts";
import { isNamedAsTest, isTestFile } from "../../proof/file-kinds.ts";
import { type Commands, commandsFor, holdsTests, tripwiresFor, withOldInlineTests } from "../../proof/old-tests.ts";
import type { OldTestResult } from "../../proof/proof.ts";
import { readTests } from "../../proof/read-tests.ts";
import { failedTests, isCoverageLimit, newLines } from "../../proof/test-output.ts";
import { type CommandResult, passed } from "../../run/command-result.ts";
import type { Workspace } from "../../sandbox/sandbox.ts";
import { nullIfSetupFailed, onCleanCheckout } from "../checkout.ts";
import type { JobContext } from "../context.ts";
import { parse } from "./parse.ts";
import { type FileText, runApproved, runTwiceIfFailing, staleCacheGuard, withTexts } from "./trial.ts";

const MAX_COMMANDS = 12;
const MAX_BLAMED_FILES = 20;
const MAX_GARBLED_ONE_BY_ONE = 4;

export type OldTests = {
  /** Where the old tests are from, and the change's own commit. */
  base: Sha;
  commit: Sha;
  /** What differs between the two in the tests that the change touches. */
  changes: TestChange[];
  /** Those of `changes` whose old versions must still pass. */
  wanted: TestChange[];
  commands: Commands;
  isDeclared(path: string): boolean;
};

/** `failure` is a run that shows a change of behaviour which the plan does not declare. */
export type OldTestsRun = { results: OldTestResult[]; failure: CommandResult | null };

type Trial = OldTests & {
  context: JobContext;
  run(command: string): Promise<CommandResult>;
  runTwice(command: string): Promise<CommandResult>;
  /** Makes the workspace hold a commit. `texts` are its files that may differ from what was there. */
  show(commit: Sha, texts: FileText[]): Promise<void>;
};

const textsOf = (changes: TestChange[], side: "before" | "after"): FileText[] =>
  changes.map(({ file }) => ({ path: file.path, text: file[side] ?? "" }));

/** Runs the base's version of the tests against the new code. `workspace` holds the change, before and afterwards. */
export async function runOldTests(context: JobContext, workspace: Workspace, old: OldTests): Promise<OldTestsRun> {
  if (old.wanted.length === 0) return { results: [], failure: null };
  const guard = staleCacheGuard(context.signal);
  for (const { path, text } of textsOf(old.changes, "after")) await guard(path, text);
  const trial: Trial = {
    ...old,
    context,
    run: (command) => runApproved(context, workspace, command),
    runTwice: async (command) => (await runTwiceIfFailing(context, workspace, command)).run,
    async show(commit, texts) {
      for (const { path, text } of texts) await guard(path, text);
      await workspace.restore(commit);
    },
  };
  const all = await runVersion(trial, old.changes, old.wanted);
  const isExpected = all.results.some(({ declared, verdict }) => declared && verdict === "fails");
  const outcome = isExpected ? await besideDeclared(trial, all) : all;
  await trial.show(old.commit, textsOf(old.changes, "after"));
  return outcome;
}

/** A declared failure can hide others, as one that stops the compiler does. So the other tests run again without it. */
async function besideDeclared(trial: Trial, first: OldTestsRun): Promise<OldTestsRun> {
  const undeclared = trial.wanted.filter(({ file }) => !trial.isDeclared(file.path));
  const tests = undeclared.filter(holdsTests);
  const isUndeclared = ({ declared, failing }: OldTestResult): boolean => !declared && failing.length > 0;
  const together = ({ results, failure }: OldTestsRun): OldTestsRun => ({
    results: [...first.results.filter(({ declared }) => declared), ...results.filter(({ declared }) => !declared)],
    failure,
  });
  if (first.results.some(isUndeclared)) return first;
  if (tests.length === 0) return together({ results: [], failure: null });

  const withHelpers = await runVersion(trial, undeclared, tests);
  const isClear = !withHelpers.failure || withHelpers.results.some(isUndeclared) || tests.length === undeclared.length;
  // Otherwise it may be a declared file's new tests that fail, for want of their new helpers or snapshots.
  return together(isClear ? withHelpers : await runVersion(trial, tests, tests));
}

/** With `reverted` as they were on the base, tries commands until each of `wanted` is seen to run, or one fails. */
async function runVersion(trial: Trial, reverted: TestChange[], wanted: TestChange[]): Promise<OldTestsRun> {
  const commit = await withOldVersions(trial, reverted);
  const isNew = (path: string): boolean => reverted.some(({ file }) => file.path === path && file.status === "added");
  const paths = wanted.filter(holdsTests).map(({ file }) => file.path);
  const seen = new Set<string>();
  let open = wanted;

  for (const command of commandsFor(paths, trial.commands, isNew).slice(0, MAX_COMMANDS)) {
    if (open.length === 0) break;
    await trial.show(commit, textsOf(reverted, "before"));
    const run = await trial.runTwice(command);
    if (passed(run)) {
      open = await notRunBy(trial, commit, command, open, seen);
      continue;
    }
    const results = await brokenBy(trial, wanted, run);
    if (results.length > 0) return { results, failure: run };
  }
  const results = wanted.map((change): OldTestResult => {
    const { path } = change.file;
    return {
      path,
      verdict: open.includes(change) ? "not-run" : "passes",
      failing: [],
      declared: trial.isDeclared(path),
    };
  });
  return { results, failure: null };
}

/** Those of `changes` that the command, which passes on `commit`, does not run. `seen` collects the tripwires' words. */
async function notRunBy(
  trial: Trial,
  commit: Sha,
  command: string,
  changes: TestChange[],
  seen: Set<string>,
): Promise<TestChange[]> {
  async function runWith(files: FileText[]): Promise<CommandResult> {
    await trial.show(await withTexts(trial.context, commit, files), files);
    return trial.run(command);
  }
  const unseen = (change: TestChange): ReturnType<typeof tripwiresFor> => tripwiresFor(change, seen);
  const wired = changes.filter((change) => tripwiresFor(change, new Set()) !== null);
  // Some runners stop at the first failure, so the rest get another run.
  for (let before = -1; seen.size > before; ) {
    before = seen.size;
    const files = wired.flatMap((change) => unseen(change) ?? []);
    const output = files.length > 0 ? (await runWith(files)).output : "";
    for (const word of files.flatMap(({ words }) => words)) if (output.includes(word)) seen.add(word);
  }

  // A helper, fixture or snapshot has no place for a tripwire, but a command that uses it fails if it is garbled.
  const others = changes.filter((change) => !wired.includes(change));
  const unused: TestChange[] = [];
  for (const group of others.length > MAX_GARBLED_ONE_BY_ONE ? [others] : others.map((change) => [change])) {
    if (passed(await runWith(group.map(({ file }) => ({ path: file.path, text: ") garbled (\n" })))))
      unused.push(...group);
  }
  return [...wired.filter(unseen), ...unused];
}

async function withOldVersions({ context, commit, base }: Trial, changes: TestChange[]): Promise<Sha> {
  const whole = new Set(changes.map(({ file }) => file.path).filter(isTestFile));
  const backwards = (await context.clone.changes(commit, base)).filter(({ path }) => whole.has(path));
  const inline = changes
    .filter(({ file }) => !whole.has(file.path) && file.status === "modified")
    .map((change) => ({ path: change.file.path, text: withOldInlineTests(change) }));
  return withTexts(context, await context.clone.withChanges(commit, backwards), inline);
}

/**
 * The files whose old tests a failed run shows to be broken. None if it fails for another cause, as a command does
 * that asks for a new test by name, or that needs a later task.
 */
async function brokenBy(trial: Trial, wanted: TestChange[], run: CommandResult): Promise<OldTestResult[]> {
  const { context, base, commands } = trial;
  const onBase = await onCleanCheckout(context, base, (old) => runApproved(context, old, run.command)).catch(
    nullIfSetupFailed,
  );
  if (!onBase) return [];
  const failure = newLines(run.output, onBase.output);
  const blamed = await blame(trial, wanted, failure);
  const isPutBack = ({ path }: OldTestResult): boolean => wanted.some(({ file }) => file.path === path);
  if (blamed.some((each) => each.failing.length > 0 && isPutBack(each))) return blamed;
  if (!passed(onBase) || isCoverageLimit(failure)) return [];
  if (commands.own.includes(run.command) || !commands.others.includes(run.command)) return blamed;
  await trial.show(trial.commit, textsOf(trial.changes, "after"));
  return passed(await trial.run(run.command)) ? blamed : [];
}

/** Which files a failure is about: those whose tests it names, else those that it names, else all that were put back. */
async function blame(
  { context, base, isDeclared }: Trial,
  wanted: TestChange[],
  failure: string,
): Promise<OldTestResult[]> {
  const onBase = context.clone.files(base);
  const files = wanted.map(({ file, before }) => ({ path: file.path, tests: before.tests }));
  // An old helper or fixture can fail a test file that the change left alone.
  const mentioned = (await onBase.list("")).filter(
    (path) => isTestFile(path) && failure.includes(path) && !files.some((file) => file.path === path),
  );
  for (const path of mentioned.slice(0, MAX_BLAMED_FILES)) {
    const file = await onBase.read(path);
    const { tests } = readTests(path, await parse(path, file.kind === "text" ? file.text : null));
    if (tests.length > 0 || isNamedAsTest(path)) files.push({ path, tests });
  }
  // Tests of two files can share a name, which then says nothing against the one that is not declared.
  const declaredNames = files.flatMap(({ path, tests }) => (isDeclared(path) ? tests.map(({ name }) => name) : []));
  const results = files.map(({ path, tests }): OldTestResult => {
    const own = tests.filter(({ name }) => isDeclared(path) || !declaredNames.some((other) => other.includes(name)));
    const failing = [...new Set(failedTests(failure, own).map(({ name }) => name))];
    return { path, verdict: "fails", failing, declared: isDeclared(path) };
  });
  const likeliest = [
    results.filter(({ failing }) => failing.length > 0),
    results.filter(({ path }) => failure.includes(path)),
  ];
  return likeliest.find(({ length }) => length > 0) ?? results;
}
