import type { Task, TaskId } from "../../plan/plan.ts";
import { inDependencyOrder } from "../../plan/task-order.ts";
import { isWorkflow } from "../../proof/file-kinds.ts";
import { taskCommitMessage } from "../commit-messages.ts";
import { verifyJob } from "../job.ts";
import { choiceSubject, jobKey, taskIdentity } from "../keys.ts";
import type { Verified } from "../result.ts";
import { isAppsCommit, resultOf, resultsOf } from "../run.ts";
import { type Approved, choicesAbout, type Implementation, type Progress, type Work } from "../situation.ts";
import { allPassed, assessAttempts, deliveredBy, type Unit } from "./attempts.ts";
import { type Built, builtVersions, isOnBranch } from "./landing.ts";

/** Every task's state, in dependency order. `mayStart` is false while the branch is being brought up to date. */
export function assessTasks(facts: Approved, mayStart: boolean): Implementation["tasks"] {
  const { plan } = facts.approval;
  const subjects = new Map<TaskId, string>();
  const works = new Map<TaskId, Work>();

  return inDependencyOrder(plan.tasks).map((task) => {
    const subject = taskIdentity(plan, task, subjects);
    const unit: Unit = {
      subject,
      choices: choiceSubject(facts.approval, subject),
      assignment: { kind: "task", task },
      files: task.files,
      commands: task.commands,
      commitMessage: taskCommitMessage(facts, task),
    };
    const work = assessTask(facts, task, unit, works, mayStart);
    subjects.set(task.id, subject);
    works.set(task.id, work);
    return { task, work };
  });
}

/** In order: what is already there counts, then a skip, then the wait for dependencies, and only then new work. */
function assessTask(facts: Approved, task: Task, unit: Unit, works: Map<TaskId, Work>, mayStart: boolean): Work {
  const attempts = assessAttempts(facts, unit);
  const { subject, retries, failed } = attempts;
  const common = { subject, retries, failed };

  const built = builtVersions(facts, task.id);
  // A plan that goes back to an earlier text does not bring that text's code back, so only the latest version counts.
  const present = built.findLast(({ state }) => state === "present");
  const delivered = present?.change.subject === unit.subject && deliveredBy(facts, present.change, present.landing);
  // The attempts know the model's last word on a change that it was sent back over.
  const isThatChange = attempts.state === "verified" && attempts.change?.patch.id === present?.change.patch.id;
  if (delivered) return isThatChange ? attempts : { ...common, ...delivered };

  const lost = lossOf(built.at(-1), unit, attempts);
  const byHand = assessByHand(facts, task, unit, lost !== null);
  if (byHand?.state === "verified") return { ...common, ...byHand };

  const held = skipOf(facts, task, subject, works) ?? waitOf(task, works, mayStart);
  if (held) return { ...common, ...held };
  if (byHand?.state === "running") return { ...common, ...byHand };

  const failedPush = byHand?.verified;
  const cause = lost ?? (task.files.some(({ path }) => isWorkflow(path)) ? "workflow" : null);
  if (cause) return { ...common, failedPush, state: "blocked", cause, earlierWork: false };
  const earlierWork = present !== undefined;
  return attempts.state === "blocked" ? { ...attempts, failedPush, earlierWork } : { ...attempts, failedPush };
}

/** How the task's own work left the branch. The model builds it again only if a maintainer has retried since. */
function lossOf(latest: Built | undefined, unit: Unit, attempts: Work): "removed" | "undone" | null {
  if (latest?.change.subject !== unit.subject || latest.state === "present") return null;
  const retriedSince = attempts.retries > 0 && attempts.state !== "verified";
  return retriedSince ? null : latest.state;
}

function skipOf(facts: Approved, task: Task, subject: string, works: Map<TaskId, Work>): Progress | null {
  const [skip] = choicesAbout(facts, subject, "skip");
  if (skip) return { state: "skipped", by: skip.by, reason: skip.reason, through: null };
  for (const id of task.dependsOn) {
    const work = works.get(id);
    if (work?.state === "skipped") return { state: "skipped", by: work.by, reason: "", through: work.through ?? id };
  }
  return null;
}

function waitOf(task: Task, works: Map<TaskId, Work>, mayStart: boolean): Progress | null {
  const on = task.dependsOn.filter((id) => works.get(id)?.state !== "verified");
  return on.length > 0 || !mayStart ? { state: "waiting", on } : null;
}

type ByHand = Extract<Progress, { state: "verified" | "running" }> | { state: "failed"; verified: Verified };

/**
 * Whether what people pushed does the task. Looked into on a retry, before any model is called, and when a force-push
 * has replaced the app's commit, as a rebase does. Null if they did not work on it, or there is no cause to look.
 */
function assessByHand(facts: Approved, task: Task, unit: Unit, removed: boolean): ByHand | null {
  const { run, branch } = facts;
  const passes = resultsOf(run, "verified").filter((result) => result.subject === unit.subject && allPassed(result));
  const standing = passes.findLast(({ commit }) => isOnBranch(facts, commit));
  if (standing) return { state: "verified", commit: standing.commit, change: null, verified: standing };

  const retries = choicesAbout(facts, unit.choices, "retry");
  if (!removed && retries.length === 0 && passes.length === 0) return null;

  const earlierWork = retries.some(({ countEarlierWork }) => countEarlierWork)
    ? builtVersions(facts, task.id).map(({ landing }) => landing.made.commit)
    : [];
  const pushes = branch.commits.flatMap(({ sha, parents: [parent, merged] }) =>
    parent && !merged && (!isAppsCommit(run, sha) || earlierWork.includes(sha)) ? [{ commit: sha, parent }] : [],
  );
  if (pushes.length === 0) return null;

  // Fixed when the retry was chosen, so that a later push does not interrupt the model's attempts.
  const looksAt = removed ? branch.head : retries.at(-1)?.head;
  const key = jobKey(facts, "by-hand", unit.choices, retries.length, passes.length, looksAt);
  const verified = resultOf(run, key, "verified");
  if (verified) return { state: "failed", verified };
  if (resultOf(run, key, "untouched")) return null;

  const byHand = { subject: unit.subject, taskId: task.id, files: task.files, pushes, base: branch.mergeBase };
  const job = verifyJob({ key, commit: branch.head, commands: task.commands, byHand });
  return { state: "running", step: "verifying-push", job };
}
