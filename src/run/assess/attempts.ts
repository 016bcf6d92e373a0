import type { Sha } from "../../git/objects.ts";
import type { PlannedFile } from "../../plan/plan.ts";
import { passed } from "../command-result.ts";
import type { Assignment, ChangeJob, Job, VerifyJob } from "../job.ts";
import { jobKey } from "../keys.ts";
import type { Changed, FailedAttempt, Failure, JobKey, Verified } from "../result.ts";
import { resultOf, resultsOf } from "../run.ts";
import {
  type Approved,
  attemptsSpent,
  choicesAbout,
  type Facts,
  MAX_ATTEMPTS,
  type Progress,
  type Work,
} from "../situation.ts";
import { type Landing, landingOf, landJob } from "./landing.ts";

/** A task, a repair or a follow-up: one commit's worth of work, with the commands that must pass. */
export type Unit = {
  /** Stays the same across approvals for as long as finished work may be kept. */
  subject: string;
  /** What retries and skips of it refer to. */
  choices: string;
  assignment: Assignment;
  files: PlannedFile[];
  commands: string[];
  commitMessage: string;
};

/** Replays the unit's results, attempt by attempt, up to the first step that has none yet. */
export function assessAttempts(facts: Approved, unit: Unit): Work {
  const retries = choicesAbout(facts, unit.choices, "retry").length;
  const { failed, progress } = replay(facts, unit, retries);
  return { subject: unit.choices, retries, failed, ...progress };
}

function replay(facts: Approved, unit: Unit, retry: number): { failed: FailedAttempt[]; progress: Progress } {
  const failed: FailedAttempt[] = [];
  while (attemptsSpent(failed) < MAX_ATTEMPTS) {
    const key = jobKey(facts, "change", unit.subject, facts.approval.number, retry, failed.length);
    const paths = resultOf(facts.run, key, "unsupported")?.paths;
    if (paths) return { failed, progress: { state: "blocked", cause: "unsupported", earlierWork: false, paths } };
    const change = resultOf(facts.run, key, "changed");
    if (!change) return { failed, progress: running("changing", changeJob(facts, unit, key, retry, failed)) };

    const next = afterChange(facts, unit, change);
    if ("state" in next) return { failed, progress: next };
    failed.push(next);
  }
  return { failed, progress: { state: "blocked", cause: "attempts", earlierWork: false } };
}

function afterChange(facts: Approved, unit: Unit, change: Changed): Progress | FailedAttempt {
  const { run, branch } = facts;
  if (onlyAnswers(unit, change)) return { state: "answered", replies: change.replies };
  const flaw = flawOf(change);
  if (flaw) return { change, failure: flaw, overtaken: false };

  const landing = landingOf(facts, change.patch.id);
  const delivered = landing && deliveredBy(facts, change, landing);
  if (delivered) return delivered;

  const verdicts = resultsOf(run, "verified").filter((verified) => verified.change === change.patch.id);
  const firstPass = verdicts.find(allPassed);
  const failure = failureAmong(facts, change, verdicts);
  if (failure) return { change, failure, overtaken: firstPass !== undefined };
  if (!firstPass) return running("verifying", verifyChangeJob(facts, unit, change, change.patch.base));

  // What lands is exactly what passed. If the head has moved since, the change must pass again on the new one.
  const passedAt = run.results.indexOf(firstPass);
  const onHead = verdicts.find(({ commit }) => commit === branch.head);
  if (!onHead) return running("landing", verifyChangeJob(facts, unit, change, branch.head), passedAt);
  const land = landJob(facts, {
    change: { kind: "patch", patch: change.patch },
    onto: branch.head,
    message: unit.commitMessage,
    verifiedTree: onHead.tree,
  });
  return running("landing", land, passedAt);
}

/** A landed change, with the verification that let it land. */
export function deliveredBy(
  { run }: Facts,
  change: Changed,
  { made }: Landing,
): Extract<Progress, { state: "verified" }> | undefined {
  const verified = resultsOf(run, "verified").find((v) => v.change === made.change && v.commit === made.onto);
  return verified && { state: "verified", commit: made.commit, change, verified };
}

export function allPassed(verified: Verified): boolean {
  return verified.runs.every(passed);
}

function onlyAnswers({ assignment }: Unit, change: Changed): boolean {
  if (assignment.kind !== "follow-up" || !change.findings.some(({ kind }) => kind === "unchanged")) return false;
  return assignment.feedback.every(
    ({ key, missedNote }) =>
      missedNote || change.replies.some((reply) => reply.feedback === key && reply.outcome !== "changed"),
  );
}

/** What rules a change out before any command runs. */
function flawOf(change: Changed): Failure | null {
  if (change.gaveUp !== null) return { kind: "gave-up", reason: change.gaveUp };
  const findings = change.findings.filter(({ kind }) => kind === "unchanged" || kind === "forbidden");
  return findings.length > 0 ? { kind: "findings", findings } : null;
}

function failureAmong({ run }: Facts, change: Changed, verdicts: Verified[]): Failure | null {
  const conflict = resultsOf(run, "conflict").find((result) => result.change === change.patch.id);
  if (conflict) return { kind: "conflict", paths: conflict.paths };
  const failing = verdicts.find((verified) => !allPassed(verified));
  return failing ? { kind: "commands", runs: failing.runs } : null;
}

function running(step: "changing" | "verifying" | "landing", job: Job, passedAt: number | null = null): Progress {
  return { state: "running", step, job, passedAt };
}

/** Unless `fields` say otherwise, it runs the commands on the commit as it is. */
export function verifyJob(fields: Pick<VerifyJob, "key" | "commit" | "commands"> & Partial<VerifyJob>): VerifyJob {
  return { kind: "verify", patch: null, testTheTests: false, byHand: null, ...fields };
}

function verifyChangeJob(facts: Facts, { assignment, commands }: Unit, { patch }: Changed, commit: Sha): VerifyJob {
  const testTheTests = assignment.kind === "task" && commit === patch.base;
  return verifyJob({ key: jobKey(facts, "verify", patch.id, commit), commit, patch, commands, testTheTests });
}

function changeJob(facts: Approved, unit: Unit, key: JobKey, retry: number, failed: FailedAttempt[]): ChangeJob {
  const { run, approval, branch } = facts;
  const { subject, assignment, files, commands } = unit;
  const choice = choicesAbout(facts, unit.choices, "retry")[retry - 1];
  // A retry starts afresh, but its hint makes sense only beside the failure that prompted it.
  const beforeRetry = retry > 0 && failed.length === 0 ? replay(facts, unit, retry - 1).failed.slice(-1) : [];
  return {
    kind: "change",
    key,
    subject,
    commit: branch.head,
    base: branch.mergeBase,
    planPath: run.intent.planPath,
    planText: approval.planText,
    assignment,
    files,
    commands,
    notes: run.intent.notes,
    memory: resultsOf(run, "changed").flatMap((change) => (landingOf(facts, change.patch.id) ? change.memory : [])),
    hint: choice?.hint ? { by: choice.by, text: choice.hint } : null,
    attempt: attemptsSpent(failed) + 1,
    earlier: [...beforeRetry, ...failed],
    continues: continuesFrom(failed),
  };
}

/** After the first failure the model fixes its work. After the second it starts over, another way. */
function continuesFrom(failed: FailedAttempt[]): boolean {
  const last = failed.at(-1);
  return last?.failure.kind === "commands" && (last.overtaken || attemptsSpent(failed) === 1);
}
