import type { PlannedFile } from "../../plan/plan.ts";
import { isWorkflow } from "../../proof/file-kinds.ts";
import { digest } from "../../text/digest.ts";
import { commitMessage, mergeCommitMessage } from "../commit-messages.ts";
import type { TryMergeJob } from "../job.ts";
import { choiceSubject, jobKey } from "../keys.ts";
import type { MergeTried } from "../result.ts";
import { faultOf, isAppsCommit, resultOf, resultsOf } from "../run.ts";
import { type Approved, choicesAbout, type Implementation, type NotStarted, type Work } from "../situation.ts";
import { type Branch, MAX_CHANGED_PATHS } from "../snapshot.ts";
import { assessAttempts, type Unit } from "./attempts.ts";
import type { Scope } from "./verification.ts";

// What keeps finished work fit to merge: merging the base, and repairing the repository's own CI. Each is about one
// head, and goes through the same attempts as a task.

/** For a whole run. Each `/plan retry` allows one more. */
export const MAX_MERGES = 5;
export const MAX_CI_REPAIRS = 3;

/** `trial` is the job that must still tell how the base merges now. */
type AssessedMerge = Pick<Implementation, "merge"> & { trial: TryMergeJob | null };

export const noMerge: AssessedMerge = { merge: null, trial: null };

/** The base is merged only if it conflicts, or a rule demands it. */
export function assessMerge(facts: Approved, scope: Scope): AssessedMerge {
  const { run, branch, snapshot } = facts;
  const { head, baseHead, mergeBase } = branch;
  const last = resultsOf(run, "merge-tried").findLast((tried) => tried.head === head);
  // GitHub forgets that the branch is behind whenever the base moves, until it has worked it out again.
  const required = Boolean(snapshot.mergeChecks?.mustBeUpToDate || last?.required);
  if (!branch.behind || !(required || mayConflict(branch))) return noMerge;

  const key = jobKey(facts, "try-merge", head, baseHead, required);
  const current = resultOf(run, key, "merge-tried");
  const tried = [current ?? last].find((each) => each && (each.required || each.conflicts.length > 0));
  const work = tried && mergeWork(facts, scope, tried);
  const begun = tried && work?.state === "running" && !faultOf(run, work.job.key) ? tried.merge.commit : null;
  const merge = { commit: baseHead, since: mergeBase };
  const trial: TryMergeJob | null = current ? null : { kind: "try-merge", key, head, merge, begun, required };
  // A branch that is only behind is one click from being up to date.
  const isLeftBehind = work?.state === "blocked" && work.cause === "spent" && tried?.conflicts.length === 0;
  return { merge: work && !isLeftBehind ? { tried, work } : null, trial };
}

/** Whether both sides changed one path, or a file and a folder of one name. */
function mayConflict({ changedPaths, changedOnBase }: Branch): boolean {
  if (Math.max(changedPaths.length, changedOnBase.length) >= MAX_CHANGED_PATHS) return true;
  const holds = (outer: string, inner: string): boolean => `${inner}/`.startsWith(`${outer}/`);
  return changedPaths.some((ours) => changedOnBase.some((theirs) => holds(ours, theirs) || holds(theirs, ours)));
}

function mergeWork(facts: Approved, scope: Scope, { head, merge, conflicts, hasBinary }: MergeTried): Work {
  const subject = digest("merge", head, merge.commit);
  const unit: Unit = {
    subject,
    choices: choiceSubject(facts.approval, subject),
    assignment: { kind: "conflict", merge, conflicts },
    files: [...scope.files, ...conflicts.map((path): PlannedFile => ({ action: "edit", path }))],
    commands: scope.commands,
    commitMessage: mergeCommitMessage(facts.branch.baseBranch, conflicts),
  };
  const work = assessOnHead(
    facts,
    unit,
    othersTried(facts, unit) >= MAX_MERGES ? "spent" : hasBinary ? "binary" : null,
  );
  const { retries, failed } = work;
  if (!conflicts.some((path) => isWorkflow(path) || path === facts.run.intent.planPath)) return work;
  return { subject: work.subject, retries, failed, state: "blocked", cause: "workflow", earlierWork: false };
}

export function assessCi(facts: Approved, scope: Scope): Implementation["ci"] {
  const { run, branch, snapshot } = facts;
  const failures = snapshot.mergeChecks?.ci.failures ?? [];
  if (failures.length === 0) return null;
  const own = failures.filter(({ onBase }) => !onBase);
  const subject = digest("ci", branch.head);
  const unit: Unit = {
    subject,
    choices: choiceSubject(facts.approval, subject),
    assignment: { kind: "ci", failures: own.length > 0 ? own : failures },
    files: scope.files,
    commands: scope.commands,
    commitMessage: commitMessage(facts, "ci"),
  };
  const reasons: (NotStarted | false)[] = [
    own.length === 0 && "fails-on-base",
    snapshot.settingsFile.settings.repairCi === false && "turned-off",
    !isAppsCommit(run, branch.head) && "pushed",
    othersTried(facts, unit) >= MAX_CI_REPAIRS && "spent",
  ];
  return { failures, work: assessOnHead(facts, unit, reasons.find(Boolean) || null) };
}

function othersTried({ run }: Approved, unit: Unit): number {
  const changes = resultsOf(run, "changed").filter(({ assignment }) => assignment === unit.assignment.kind);
  return new Set(changes.map(({ subject }) => subject).filter((subject) => subject !== unit.subject)).size;
}

/** `notStarted` holds until a maintainer asks for the work. */
function assessOnHead(facts: Approved, unit: Unit, notStarted: NotStarted | null): Work {
  const work = assessAttempts(facts, unit);
  const common = { subject: work.subject, retries: work.retries, failed: work.failed };
  const blocked = { ...common, state: "blocked", earlierWork: false } as const;
  const [skip] = choicesAbout(facts, unit.choices, "skip");
  if (skip) return { ...common, state: "skipped", by: skip.by, reason: skip.reason, through: null };
  if (notStarted && work.retries === 0) return { ...blocked, cause: notStarted };
  if (work.state === "answered") return { ...blocked, cause: "declined", change: work.change };
  // Its commit would be the head, had nobody forced the branch back.
  return work.state === "verified" ? { ...blocked, cause: "removed" } : work;
}
