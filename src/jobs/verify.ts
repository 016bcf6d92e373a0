import type { Clone } from "../git/clones.ts";
import type { Sha } from "../git/objects.ts";
import type { TaskId } from "../plan/plan.ts";
import { covers } from "../plan/planned-files.ts";
import { type CommandResult, passed } from "../run/command-result.ts";
import type { VerifyJob } from "../run/job.ts";
import type { Outcome, Verified } from "../run/result.ts";
import type { Workspace } from "../sandbox/sandbox.ts";
import { applyStored, onCleanCheckout, SetupFault } from "./checkout.ts";
import { type JobContext, JobFault } from "./context.ts";
import { prove } from "./proof/prove.ts";
import { runTwiceIfFailing } from "./proof/trial.ts";

type CommandRuns = Pick<Verified, "runs" | "flaky" | "proof" | "oldTestFailure">;

/**
 * Runs the approved commands on a checkout that holds what would be committed and nothing else. So nothing that the
 * model left in its own workspace, such as an ignored file or an edited dependency, can make them pass.
 */
export async function verify(job: VerifyJob, context: JobContext): Promise<Outcome> {
  const { clone } = context;
  const { commit, patch, byHand } = job;
  await clone.fetch(commit);
  if (byHand && !(await peopleChangedIt(byHand, commit, clone))) return { kind: "untouched" };

  const applied = patch && (await applyStored(context, patch, commit));
  if (patch && applied?.kind === "conflict") return { kind: "conflict", change: patch.id, paths: applied.paths };
  if (applied?.kind === "refused") throw new JobFault(`The change cannot be verified. ${applied.reason}`);
  const target = applied?.kind === "applied" ? applied.commit : commit;

  return {
    kind: "verified",
    commit,
    change: patch?.id ?? null,
    subject: byHand?.subject ?? null,
    tree: await clone.treeOf(target),
    ...(await runAll(job, context, target)),
  };
}

async function runAll(job: VerifyJob, context: JobContext, target: Sha): Promise<CommandRuns> {
  async function runAndProve(workspace: Workspace): Promise<CommandRuns> {
    const { runs, flaky } = await runCommands(context, workspace, job.commands);
    if (!job.prove || !runs.every(passed)) return { runs, flaky };
    return {
      runs,
      flaky,
      ...(await prove(context, workspace, job.prove, { parent: job.commit, commit: target, runs })),
    };
  }
  const run = (): Promise<CommandRuns | SetupFault> =>
    onCleanCheckout(context, target, runAndProve).catch((error: unknown) =>
      error instanceof SetupFault && target !== job.commit ? error : Promise.reject(error),
    );
  const first = await run();
  if (!(first instanceof SetupFault)) return first;
  // If setup fails without the change too, this throws, and no attempt is spent.
  await onCleanCheckout(context, job.commit, async () => {});
  // A network that was down for a moment looks the same so far. Only a second failure is the change's doing.
  const second = await run();
  return second instanceof SetupFault ? { runs: [second.command], flaky: [] } : second;
}

async function runCommands(context: JobContext, workspace: Workspace, commands: string[]): Promise<CommandRuns> {
  const result: CommandRuns = { runs: [], flaky: [] };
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

/** Commands that pass prove nothing about a task that nobody has worked on. */
async function peopleChangedIt(byHand: NonNullable<VerifyJob["byHand"]>, head: Sha, clone: Clone): Promise<boolean> {
  const { taskId, files, pushes, base } = byHand;
  const touches = async (from: Sha, to: Sha): Promise<boolean> => {
    await clone.fetch(to);
    await clone.fetch(from);
    return (await clone.changes(from, to)).some(({ path }) => files.some((file) => covers(file, path)));
  };
  for (const { commit, parent } of pushes.toReversed()) {
    if (!(await touches(parent, commit)) || isForOtherTasks(await clone.messageOf(commit), taskId)) continue;
    return touches(base, head);
  }
  return false;
}

/** A rebase makes the app's commits look like a person's. A trailer only rules a commit out, so forging one earns nothing. */
function isForOtherTasks(message: string, taskId: TaskId): boolean {
  const named = [...message.matchAll(/^[ \t]*Plan-Task: (\S+)/gm)].map(([, id]) => id);
  return named.length > 0 && !named.includes(taskId);
}
