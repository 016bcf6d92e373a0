import { setTimeout as sleep } from "node:timers/promises";
import type { Sha } from "../../git/objects.ts";
import { type CommandResult, passed } from "../../run/command-result.ts";
import { machine } from "../../sandbox/machine.ts";
import type { Workspace } from "../../sandbox/sandbox.ts";
import { type JobContext, JobFault } from "../context.ts";

export type FileText = { path: string; text: string };

/** Runs a command as the plan's commands are run. */
export async function runApproved(
  context: JobContext,
  workspace: Workspace,
  command: string,
  timeoutMs?: number,
): Promise<CommandResult> {
  return (await runInTurn(context, workspace, command, { timeoutMs })).result;
}

function runInTurn(
  { timeLimitMs, settings, signal }: JobContext,
  workspace: Workspace,
  command: string,
  { timeoutMs = timeLimitMs, alone = false },
): Promise<{ result: CommandResult; wasCrowded: boolean }> {
  const options = { timeoutMs: Math.min(timeoutMs, timeLimitMs), services: settings.services };
  return machine.inTurn(() => workspace.run(command, options), signal, alone);
}

/**
 * A failure counts only if it happens twice. `flaky`: it passed the second time. If other suites may be to blame, the
 * second run has the machine to itself, and even a run that met its time limit gets one.
 */
export async function runTwiceIfFailing(
  context: JobContext,
  workspace: Workspace,
  command: string,
): Promise<{ run: CommandResult; flaky: boolean }> {
  const { result: first, wasCrowded } = await runInTurn(context, workspace, command, {});
  if (passed(first) || (first.timedOut && !wasCrowded)) return { run: first, flaky: false };
  const { result: second } = await runInTurn(context, workspace, command, { alone: wasCrowded });
  return passed(second) ? { run: second, flaky: !first.timedOut } : { run: first, flaky: false };
}

type Runs = { runs: CommandResult[]; flaky: string[] };

export async function runCommands(context: JobContext, workspace: Workspace, commands: string[]): Promise<Runs> {
  const result: Runs = { runs: [], flaky: [] };
  for (const command of commands) {
    const { run, flaky } = await runTwiceIfFailing(context, workspace, command);
    if (flaky) result.flaky.push(command);
    if (await ranOutOfDisk(workspace, run)) {
      throw new JobFault("A command ran out of disk space. The server's operator must free some.", run);
    }
    result.runs.push(run);
  }
  return result;
}

/** The message alone could come from a test of that very error, so the disk must also have less than a gibibyte left. */
async function ranOutOfDisk(workspace: Workspace, run: CommandResult): Promise<boolean> {
  if (passed(run) || !/no space left on device/i.test(run.output)) return false;
  const { output } = await workspace.run("df -Pk .", { timeoutMs: 60_000 });
  return Number(/(\d+) +\d+% /.exec(output)?.[1]) < 2 ** 20;
}

/** A commit in the clone alone, in which each of these files has the given text, or with null is gone. */
export async function withTexts(
  { clone }: JobContext,
  onto: Sha,
  files: { path: string; text: string | null }[],
): Promise<Sha> {
  if (files.length === 0) return onto;
  const patches = await Promise.all(files.map(({ path, text }) => clone.patchFile(onto, path, text)));
  const applied = await clone.apply(Buffer.concat(patches), onto);
  if (applied.kind !== "applied") throw new Error("A changed file could not be written to a commit.");
  return applied.commit;
}

/**
 * Python and some builds take a file for unchanged if its size, and its time in whole seconds, are. So before a file
 * gets a text of a size that it has had, this waits until that second is over.
 */
export function staleCacheGuard(signal: AbortSignal): (path: string, text: string) => Promise<void> {
  const written = new Map<string, number>();
  return async (path, text) => {
    const version = `${Buffer.byteLength(text)} ${path}`;
    const waitMs = (written.get(version) ?? 0) + 1_200 - Date.now();
    if (waitMs > 0) await sleep(waitMs, undefined, { signal });
    written.set(version, Date.now());
  };
}
