import type { Sha } from "../../git/objects.ts";
import type { Break, PlannedFile } from "../../plan/plan.ts";
import { passed } from "../command-result.ts";
import { type Assignment, type ChangeJob, type ProofOrder, type VerifyJob, verifyJob } from "../job.ts";
import { defectKey, jobKey } from "../keys.ts";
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
import { overallCommands } from "./planning.ts";
import { doubtsOf, firstVerification } from "./proof.ts";
import { landingCheckKey } from "./queue.ts";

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
    if (!change)
      return {
        failed,
        progress: { state: "running", step: "changing", job: changeJob(facts, unit, key, retry, failed) },
      };

    // A model that was sent back and left its work as it was, or gave up, stands by that work.
    const last = failed.at(-1);
    const stands = last?.failure.kind === "doubts" && (change.tree === last.change.tree || change.gaveUp !== null);
    const latest = stands ? { ...last.change, summary: change.summary || last.change.summary } : change;
    const next = afterChange(
      facts,
      unit,
      latest,
      failed.some(({ failure }) => failure.kind === "doubts"),
    );
    if ("state" in next) return { failed, progress: next };
    failed.push(next);
  }
  return { failed, progress: { state: "blocked", cause: "attempts", earlierWork: false } };
}

function afterChange(facts: Approved, unit: Unit, change: Changed, wasSentBack: boolean): Progress | FailedAttempt {
  const { run, branch } = facts;
  if (onlyAnswers(unit, change)) return { state: "answered", change };
  const flaw = flawOf(change);
  if (flaw) return { change, failure: flaw, overtaken: false };

  // Before the landing is looked at, since a change that the model stood by lands after the conversation about it.
  const { findings, runs } = doubtsOf(facts, change);
  const wasShownByRunning = findings.some((finding) => !change.findings.includes(finding));
  if (wasShownByRunning && !wasSentBack)
    return { change, failure: { kind: "doubts", findings, runs }, overtaken: false };

  const landing = landingOf(facts, change.patch.id);
  const delivered = landing && deliveredBy(facts, change, landing);
  if (delivered) return delivered;

  const { patch } = change;
  const onBase = verifyChangeJob(facts, unit, change, patch.base);
  const onHead = verifyChangeJob(facts, unit, change, branch.head);
  const queued = { at: run.results.findIndex(({ key }) => key === patch.id), patch, onHead };
  const first = firstVerification(facts, change);
  if (!first && !resultOf(run, onBase.key, "conflict"))
    return { state: "running", step: "verifying", job: onBase, queued };
  if (first && !allPassed(first)) return { change, failure: { kind: "commands", runs: first.runs }, overtaken: false };

  // What lands is exactly what passed. If the head has moved since, the change must pass again on the new one.
  const verdicts = resultsOf(run, "verified").filter((verified) => verified.change === patch.id);
  const failure = failureAmong(facts, change, verdicts);
  if (failure) return { change, failure, overtaken: first !== undefined };
  const verifiedTree = verdicts.find(({ commit }) => commit === branch.head)?.tree;
  const job = verifiedTree
    ? landJob(facts, { change: { kind: "patch", patch }, onto: branch.head, message: unit.commitMessage, verifiedTree })
    : onHead;
  return { state: "running", step: "landing", job, queued };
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

/** The implementer's reason, if it disputes one of the review's defects. Leaving the code as it is disputes them all. */
export function disputes({ replies, findings, summary }: Changed, index: number): string | null {
  const reply = replies.find(({ feedback }) => feedback === defectKey(index));
  if (reply && reply.outcome !== "changed") return reply.text;
  return findings.some(({ kind }) => kind === "unchanged") ? (reply?.text ?? summary) : null;
}

function onlyAnswers({ assignment }: Unit, change: Changed): boolean {
  if (assignment.kind === "defects") {
    return change.gaveUp === null && assignment.defects.every((_, index) => disputes(change, index) !== null);
  }
  if (!change.findings.some(({ kind }) => kind === "unchanged")) return false;
  if (assignment.kind !== "follow-up") return assignment.kind === "ci" && change.gaveUp === null;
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

function verifyChangeJob(facts: Approved, unit: Unit, change: Changed, commit: Sha): VerifyJob {
  const { patch } = change;
  const defects = unit.assignment.kind === "defects" ? unit.assignment.defects : [];
  const repaired = defects.filter((_, index) => disputes(change, index) === null);
  const commands = [
    ...unit.commands,
    ...new Set(repaired.map(({ run }) => run.command).filter((command) => !unit.commands.includes(command))),
  ];
  if (commit !== patch.base) return verifyJob({ key: landingCheckKey(facts, patch), commit, patch, commands });
  const key = jobKey(facts, "verify", patch.id, commit);
  return verifyJob({ key, commit, patch, commands, prove: proofOrder(facts, unit) });
}

function proofOrder(facts: Approved, unit: Unit): ProofOrder {
  const { plan } = facts.approval;
  return {
    files: unit.files,
    breaks: breaksOf(facts, unit),
    otherCommands: [...overallCommands(facts, plan), ...plan.tasks.flatMap(({ commands }) => commands)],
    // Reviewers may well ask to change what this pull request added, and its tests with it.
    oldTestsFrom: unit.assignment.kind === "follow-up" ? facts.branch.mergeBase : null,
    probes: unit.assignment.kind === "task",
  };
}

function breaksOf({ approval }: Approved, { assignment }: Unit): Break[] {
  return (assignment.kind === "task" ? [assignment.task] : approval.plan.tasks).flatMap(({ breaks }) => breaks ?? []);
}

/** The notes that landed changes left for later work. */
export function memoryOf(facts: Facts): string[] {
  return notesThatHold(resultsOf(facts.run, "changed").filter((change) => landingOf(facts, change.patch.id)));
}

/** Without those that one of these changes made untrue. */
export function notesThatHold(changes: Changed[]): string[] {
  const outdated = changes.flatMap((change) => change.outdated ?? []);
  return changes.flatMap(({ memory }) => memory).filter((note) => !outdated.includes(note));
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
    breaks: breaksOf(facts, unit),
    commands,
    notes: run.intent.notes,
    memory: memoryOf(facts),
    hint: choice?.hint ? { by: choice.by, text: choice.hint } : null,
    attempt: attemptsSpent(failed) + 1,
    earlier: [...beforeRetry, ...failed],
    continues: continuesFrom(failed),
  };
}

/** After the first failure the model fixes its work. After the second it starts over, another way. */
function continuesFrom(failed: FailedAttempt[]): boolean {
  const last = failed.at(-1);
  if (last?.failure.kind === "doubts") return true;
  return last?.failure.kind === "commands" && (last.overtaken || attemptsSpent(failed) === 1);
}
