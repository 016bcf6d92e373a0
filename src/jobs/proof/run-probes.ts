import type { Sha } from "../../git/objects.ts";
import { buildsSources } from "../../project/setup.ts";
import { changedTests } from "../../proof/changed-tests.ts";
import type { JudgedFile } from "../../proof/finding.ts";
import { tripwiresInNew } from "../../proof/old-tests.ts";
import { type Probe, probesFor } from "../../proof/probes.ts";
import { counts, MAX_PROBES, type ProbeResult, type Probing } from "../../proof/proof.ts";
import type { Test } from "../../proof/read-tests.ts";
import { afterPanic, type CommandVerdict, commandVerdict, probeVerdict } from "../../proof/test-output.ts";
import { type CommandResult, passed } from "../../run/command-result.ts";
import type { ProbeJob } from "../../run/job.ts";
import type { Probed } from "../../run/result.ts";
import type { Workspace } from "../../sandbox/sandbox.ts";
import { applyStored, nullIfSetupFailed, onCleanCheckout } from "../checkout.ts";
import type { JobContext } from "../context.ts";
import { setupOf } from "../learn-setup.ts";
import type { EarlyProbe } from "./early-probe.ts";
import { parse } from "./parse.ts";
import { readChange } from "./read-change.ts";
import { runApproved, staleCacheGuard, withTexts } from "./trial.ts";

/** Probes that count for nothing cost a run too. */
const MAX_TRIES = 2 * MAX_PROBES;
const TRIES_WITH_SETUP = 2;

/** A change whose commands pass: its commit, its files, those runs, and the tests that it added or edited. */
type Passing = { commit: Sha; files: JudgedFile[]; runs: CommandResult[]; freshTests: Test[] };

export function asPassing(commit: Sha, files: JudgedFile[], runs: CommandResult[]): Passing {
  return { commit, files, runs, freshTests: changedTests(files).flatMap(({ fresh }) => fresh) };
}

type Try = (probe: Probe) => Promise<ProbeResult["verdict"]>;

const isCaught = ({ verdict }: ProbeResult): boolean => verdict === "caught";

/** Tries probes until the tests catch one. `workspace` holds the change. */
export async function probeUntilCaught(
  context: JobContext,
  workspace: Workspace,
  change: Passing,
  early?: EarlyProbe,
): Promise<Probing> {
  const probes = probesFor(change.files);
  if (probes.length === 0) return { kind: "no-code" };
  const here = await inPlace(context, workspace, change);
  const attempt: Try = async (probe) =>
    (probe === probes[0] && (await earlyVerdict(early, change, probe))) || here(probe);
  const results = await tryInTurn(probes, attempt, [], isCaught);
  const haveNoEffect =
    results.some(counts) && results.every(({ verdict }) => verdict === "survived" || verdict === "void");
  if (haveNoEffect && buildsSources(await setupOf(context, change.commit))) {
    const again = await tryInTurn(probes.slice(0, TRIES_WITH_SETUP), afterSetup(context, change), [], isCaught);
    if (again.some(isCaught))
      return { kind: "probed", results: again, more: again.length < probes.length, needsSetup: true };
  }
  const onlyOlder = !results.some(isCaught) && results.some(({ verdict }) => verdict === "old-tests");
  if (onlyOlder && (await mayBeSkipped(context, workspace, change))) {
    return { kind: "probed", results, more: false, needsSetup: false, skipped: true };
  }
  const more = results.some(isCaught) && results.length < probes.length && hasRoom(results);
  return { kind: "probed", results, more, needsSetup: false };
}

/** Null if the probe has to be tried in the usual way. */
async function earlyVerdict(
  early: EarlyProbe | undefined,
  change: Passing,
  { path }: Probe,
): Promise<"caught" | "survived" | null> {
  const runs = (await early?.runs(timeLimitAfter(change.runs.reduce((sum, run) => sum + run.durationMs, 0)))) ?? [];
  if (runs.length > 0 && runs.every(passed)) return "survived";
  const verdicts = runs.map((run, index) => commandVerdict(path, run, change.runs[index] ?? run, change.freshTests));
  return verdicts.includes("caught") ? "caught" : null;
}

/** A probe can make a loop endless. */
function timeLimitAfter(passingMs: number): number {
  return 3 * passingMs + 20_000;
}

/** A test that does not run on this machine cannot be asked to catch anything. This is the workspace's last use. */
async function mayBeSkipped(context: JobContext, workspace: Workspace, change: Passing): Promise<boolean> {
  if (change.freshTests.some(({ skips }) => skips.length === 0)) return false;
  const wired = changedTests(change.files).flatMap(tripwiresInNew);
  for (const { path, text } of wired) await workspace.files.write(path, text);
  for (const { command } of wired.length > 0 ? change.runs : []) {
    const { output } = await runApproved(context, workspace, command);
    if (wired.some(({ words }) => words.some((word) => output.includes(word)))) return false;
  }
  return true;
}

/** The probes after a task's first catch. They only inform, so whatever goes wrong leaves them untried. */
export async function probeFurther(job: ProbeJob, context: JobContext): Promise<Probed> {
  const { clone } = context;
  const nothing: Probed = { kind: "probed", results: [] };
  const applied = await applyStored(context, job.patch, job.patch.base);
  if (applied.kind !== "applied") return nothing;
  const files = await readChange(clone, await clone.changes(job.patch.base, applied.commit));
  const change = asPassing(applied.commit, files, job.runs);
  const rest = probesFor(files).slice(job.tried.length);
  if (job.needsSetup) return { ...nothing, results: await tryInTurn(rest, afterSetup(context, change), job.tried) };

  const results = await onCleanCheckout(context, applied.commit, async (workspace) => {
    // Also warms the caches, as the runs that set the probes' time limits had them.
    for (const { command } of job.runs) if (!passed(await runApproved(context, workspace, command))) return [];
    return tryInTurn(rest, await inPlace(context, workspace, change), job.tried);
  }).catch(nullIfSetupFailed);
  return { ...nothing, results: results ?? [] };
}

function hasRoom(results: ProbeResult[]): boolean {
  return results.length < MAX_TRIES && results.filter(counts).length < MAX_PROBES;
}

async function tryInTurn(
  probes: Probe[],
  attempt: Try,
  earlier: ProbeResult[],
  isEnough: (result: ProbeResult) => boolean = () => false,
): Promise<ProbeResult[]> {
  const results: ProbeResult[] = [];
  for (const probe of probes) {
    if (results.some(isEnough) || !hasRoom([...earlier, ...results])) break;
    // Where the grammar does not know all of the file's syntax, the compiler decides.
    const parses = probe.tree.hasErrors || (await parse(probe.path, probe.text()))?.hasErrors === false;
    const { path, line, fault } = probe;
    results.push({ path, line, fault, verdict: parses ? await attempt(probe) : "void" });
  }
  return results;
}

/** Writes each probe over its file, and the file back afterwards. */
async function inPlace(context: JobContext, workspace: Workspace, change: Passing): Promise<Try> {
  const guard = staleCacheGuard(context.signal);
  for (const { path, after } of change.files) await guard(path, after ?? "");
  return async ({ path, text, tree }) => {
    await guard(path, text());
    if ((await workspace.files.write(path, text())).kind === "refused") return "void";
    const verdict = await judge(context, workspace, change, path);
    await workspace.files.write(path, tree.source);
    return verdict;
  };
}

/** For tests that import what setup built or installed, and not the source itself. */
function afterSetup(context: JobContext, change: Passing): Try {
  return async ({ path, text }) => {
    const commit = await withTexts(context, change.commit, [{ path, text: text() }]);
    const verdict = onCleanCheckout(context, commit, (workspace) => judge(context, workspace, change, path));
    return (await verdict.catch(nullIfSetupFailed)) ?? "void";
  };
}

async function judge(context: JobContext, workspace: Workspace, change: Passing, path: string): ReturnType<Try> {
  const verdicts: Parameters<typeof probeVerdict>[0] = [];
  for (const passing of change.runs) {
    const { command, durationMs } = passing;
    const run = (text: string): Promise<CommandResult> =>
      runApproved(context, workspace, text, timeLimitAfter(durationMs));
    const verdictOn = (result: CommandResult): CommandVerdict =>
      commandVerdict(path, result, passing, change.freshTests);
    const first = await run(command);
    const narrowed = verdictOn(first) === "old-tests" && afterPanic(first, change.freshTests);
    const isCaughtAlone = narrowed && verdictOn(await run(narrowed)) === "caught";
    verdicts.push({ command, verdict: isCaughtAlone ? "caught" : verdictOn(first) });
    if (probeVerdict(verdicts) === "caught") break;
  }
  return probeVerdict(verdicts);
}
