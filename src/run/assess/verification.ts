import type { PlannedFile, Task } from "../../plan/plan.ts";
import { digest } from "../../text/digest.ts";
import { type CommandResult, passed } from "../command-result.ts";
import { commitMessage } from "../commit-messages.ts";
import { type Job, type SummariseJob, verifyJob, type WorkRecord } from "../job.ts";
import { jobKey, planRemovalId, verificationSubject } from "../keys.ts";
import type { Changed, JobKey, Summarised, Verified } from "../result.ts";
import { isAppsCommit, resultOf, resultsOf } from "../run.ts";
import { type Approved, choicesAbout, type Implementation, type LastVerification, type Work } from "../situation.ts";
import { allPassed, assessAttempts, deliveredBy } from "./attempts.ts";
import { isOnBranch, landingOf, landJob } from "./landing.ts";
import { preflightOf } from "./planning.ts";

/** What the finished work is held to: the tasks that were not skipped, their files, and every command in force. */
export type Scope = { tasks: Task[]; files: PlannedFile[]; commands: string[] };

/** The last verification: every command, on a clean checkout of the head. */
export function assessVerification(facts: Approved, scope: Scope): LastVerification {
  const { run, branch, approval } = facts;
  const removal = { kind: "removal", id: planRemovalId(approval.number), path: run.intent.planPath } as const;
  if (!facts.snapshot.settingsFile.settings.keepPlan && branch.plan && !landingOf(facts, removal.id)) {
    return {
      state: "running",
      job: landJob(facts, { change: removal, onto: branch.head, message: commitMessage(facts, "planRemoval") }),
    };
  }

  const choices = verificationSubject(approval, branch.head);
  const reruns = choicesAbout(facts, choices, "retry").length;
  const { commands } = scope;
  const keyOf = (rerun: number): JobKey =>
    jobKey(facts, "verify-head", branch.head, commands, rerun, ...(approval.plan.verification.setup ?? []));
  const key = keyOf(reruns);
  const verified = resultOf(run, key, "verified") ?? (reruns === 0 ? passedAsItLanded(facts, commands) : undefined);
  if (!verified) return { state: "running", job: verifyJob({ key, commit: branch.head, commands }) };
  if (allPassed(verified)) return { state: "passed", verified };

  // A maintainer who retries a failure wants it repaired, wherever it came from.
  const retried = resultOf(run, keyOf(reruns - 1), "verified");
  const notOurs = retried && !allPassed(retried) ? null : failureFromElsewhere(facts, scope, verified);
  if (notOurs) return notOurs;

  const work = assessAttempts(facts, {
    subject: digest("repair", branch.head, commands),
    choices,
    assignment: { kind: "repair", runs: verified.runs },
    files: scope.files,
    commands,
    commitMessage: commitMessage(facts, "repair"),
  });
  return work.state === "running" ? { state: "repairing", verified, work } : { state: "unrepaired", verified, work };
}

/**
 * The commands that fail on the base and have never passed on this branch, so that no follow-up can be held to them.
 * `seenOnBranch` are those that have failed here too, and `due` is the job that must tell first.
 */
export function baseFailures(
  facts: Approved,
  scope: Scope,
): { commands: string[]; seenOnBranch: string[]; due: Job | null } {
  const runs = resultsOf(facts.run, "verified").flatMap(({ commit, runs }) => (isOnBranch(facts, commit) ? runs : []));
  const known = [...scope.tasks.flatMap((task) => task.commands), ...runs.filter(passed).map((run) => run.command)];
  const neverPassed = scope.commands.filter((command) => !known.includes(command));
  const { job, result } = preflightOf(facts, facts.branch, facts.approval);
  const commands = neverPassed.filter((command) => failsIn(result?.kind === "verified" ? result.runs : [], command));
  const seenOnBranch = commands.filter((command) => failsIn(runs, command));
  return { commands, seenOnBranch, due: neverPassed.length > 0 && !result ? job : null };
}

function failsIn(runs: CommandResult[], command: string): boolean {
  return runs.some((run) => run.command === command && !passed(run));
}

function failureFromElsewhere(facts: Approved, scope: Scope, verified: Verified): LastVerification | null {
  const preflight = preflightOf(facts, facts.branch, facts.approval);
  if (!preflight.result) return { state: "running", job: preflight.job };

  const onBase = preflight.result.kind === "verified" ? preflight.result.runs : [];
  // A task's own command has passed on this branch, so the base does not explain why it fails now.
  const passedOnce = scope.tasks.flatMap((task) => task.commands);
  const failures = verified.runs.filter(
    (run) => !passed(run) && !passedOnce.includes(run.command) && failsIn(onBase, run.command),
  );
  if (failures.length > 0) return { state: "fails-on-base", verified, failures };
  const pushedAfterwards = summaryOf(facts) !== null && !isAppsCommit(facts.run, facts.branch.head);
  return pushedAfterwards ? { state: "failed", verified } : null;
}

/** The last change may already have passed these commands, on a clean checkout of the very tree that it landed. */
function passedAsItLanded(facts: Approved, commands: string[]): Verified | undefined {
  const made = resultsOf(facts.run, "committed").find(({ commit }) => commit === facts.branch.head);
  const change = resultsOf(facts.run, "changed").find(({ patch }) => patch.id === made?.change);
  // A task outlives its approval, and may have passed after another plan's Setup.
  if (change?.taskId && facts.approval.number > 1) return undefined;
  const verified = made && change && deliveredBy(facts, change, { state: "on-branch", made })?.verified;
  const ran = verified?.runs.map(({ command }) => command) ?? [];
  return verified && commands.every((command) => ran.includes(command))
    ? { ...verified, commit: facts.branch.head }
    : undefined;
}

/** One summary for each approval. Later pushes and follow-ups change only the facts beside it, which need no model. */
export function summariseJob(facts: Approved, tasks: Implementation["tasks"], repairs: Changed[]): SummariseJob {
  const record: WorkRecord[] = [
    ...tasks.map(({ task, work }) => ({ title: `${task.id}: ${task.title}`, failed: work.failed, ...account(work) })),
    ...repairs.map((change) => ({ title: "Repair after the last verification", failed: [], ...accountOf(change) })),
  ];
  return { kind: "summarise", key: summaryKey(facts), planText: facts.approval.planText, record };
}

/** Null until the approved plan has been carried out to the end once. */
export function summaryOf(facts: Approved): Summarised | null {
  return resultOf(facts.run, summaryKey(facts), "summarised") ?? null;
}

function summaryKey(facts: Approved): JobKey {
  return jobKey(facts, "summarise", facts.approval.number);
}

type Account = Pick<WorkRecord, "outcome" | "notes" | "diff">;

function account(work: Work): Account {
  if (work.state === "skipped") return { outcome: `Skipped by a maintainer. ${work.reason}`, notes: [], diff: "" };
  if (work.state === "verified" && work.change) return accountOf(work.change);
  return { outcome: "Verified as it stood on the branch, after a person's push.", notes: [], diff: "" };
}

function accountOf(change: Changed): Account {
  const findings = change.findings.map(({ message }) => message);
  return {
    outcome: `Verified. The implementer said: ${change.summary}`,
    notes: [...change.memory, ...findings],
    diff: change.diff,
  };
}
