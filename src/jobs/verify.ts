import type { Clone } from "../git/clones.ts";
import type { Sha } from "../git/objects.ts";
import type { TaskId } from "../plan/plan.ts";
import { covers } from "../plan/planned-files.ts";
import { missingIn } from "../project/missing.ts";
import { type CommandResult, passed } from "../run/command-result.ts";
import type { VerifyJob } from "../run/job.ts";
import type { Outcome, Patch, Verified } from "../run/result.ts";
import type { SetupReport } from "../run/setup-report.ts";
import { applyStored, howToInstall, onCleanCheckout, type SetUpWorkspace, SetupFault } from "./checkout.ts";
import { type JobContext, JobFault } from "./context.ts";
import { beginMerge, sidesOf } from "./merge.ts";
import { preflight } from "./preflight.ts";
import { type EarlyProbe, probeEarly } from "./proof/early-probe.ts";
import { proveAgainst } from "./proof/prove.ts";
import { runApproved, runCommands } from "./proof/trial.ts";

type CommandRuns = Pick<Verified, "runs" | "flaky" | "setup" | "proof" | "oldTestFailure">;

/**
 * Runs the approved commands on a checkout that holds what would be committed and nothing else. So nothing that the
 * model left in its own workspace, such as an ignored file or an edited dependency, can make them pass.
 */
export async function verify(job: VerifyJob, context: JobContext): Promise<Outcome> {
  if (job.under?.length) return verifyStacked(job, job.under, context);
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
    ...(await (job.preflight ? preflight(job, context) : runAll(job, context, target))),
  };
}

async function verifyStacked(job: VerifyJob, under: Patch[], context: JobContext): Promise<Outcome> {
  const stack = { kind: "stacked", commit: job.commit, under: under.map(({ id }) => id) } as const;
  let { commit } = job;
  for (const patch of under) {
    const applied = await applyStored(context, patch, commit);
    if (applied.kind !== "applied") return { ...stack, outcome: null };
    commit = applied.commit;
  }
  const outcome = await verify({ ...job, commit, under: [] }, context);
  return { ...stack, outcome: outcome.kind === "verified" || outcome.kind === "conflict" ? outcome : null };
}

async function runAll(job: VerifyJob, context: JobContext, target: Sha): Promise<CommandRuns> {
  async function runAndProve(workspace: SetUpWorkspace): Promise<CommandRuns> {
    const early = probeEarly(context, job, target);
    return runBeside(workspace, early).finally(early.cancel);
  }
  async function runBeside(workspace: SetUpWorkspace, early: EarlyProbe): Promise<CommandRuns> {
    const setup = workspace.report;
    const broken = job.patch ? await brokenSetup(context, job.commit, setup) : [];
    if (broken.length > 0) return { runs: broken, flaky: [], setup };
    const { runs, flaky } = await runCommands(context, workspace, job.commands);
    if (job.prove) await stopIfNotInstalled(job, context, target, runs);
    if (!job.prove || !runs.every(passed)) return { runs, flaky, setup };
    const base = job.patch?.merge;
    const parents = base ? await sidesOf(context, await beginMerge(context.clone, job.commit, base)) : [job.commit];
    return {
      runs,
      flaky,
      setup,
      ...(await proveAgainst(parents, context, workspace, job.prove, { commit: target, runs, early })),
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

/** A step that is free to fail, such as CI's build, must still not fail because of the change. */
async function brokenSetup(context: JobContext, before: Sha, { failed }: SetupReport): Promise<CommandResult[]> {
  if (failed.length === 0) return [];
  const was = await onCleanCheckout(context, before, async ({ report }) => report);
  const passedBefore = was.commands.filter((command) => !was.failed.some((run) => run.command === command));
  return failed.filter(({ command }) => passedBefore.includes(command));
}

/** No attempt can install anything, so what the commands lack without the change too is the setup's fault. */
async function stopIfNotInstalled(
  job: VerifyJob,
  context: JobContext,
  target: Sha,
  runs: CommandResult[],
): Promise<void> {
  const failures = runs.filter((run) => !passed(run));
  if (failures.length === 0) return;
  const paths = [...(await context.clone.files(target).list("")), ...(job.prove?.files ?? []).map(({ path }) => path)];
  const run = failures.find(({ output }) => missingIn(output, paths));
  const name = run && missingIn(run.output, paths);
  if (!run || !name) return;
  await onCleanCheckout(context, job.commit, async (workspace) => {
    for (const command of new Set([run.command, ...(job.prove?.otherCommands ?? [])])) {
      const before = await runApproved(context, workspace, command);
      if (passed(before) || missingIn(before.output, paths) !== name) continue;
      throw new JobFault(howToInstall(name, workspace.report.tools), run);
    }
  });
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
