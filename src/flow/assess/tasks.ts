import { digest } from "../../core/digest.ts";
import type { Changed } from "../../core/result.ts";
import { resultsOf } from "../../core/run.ts";
import type { Implementation, Work } from "../../core/situation.ts";
import type { Plan, Task, TaskId } from "../../plan/plan.ts";
import { inDependencyOrder } from "../../plan/task-order.ts";
import { isWorkflow } from "../../proof/protected-paths.ts";
import { taskCommitMessage } from "../../view/commits.ts";
import { type Approved, choiceSubject, choicesAbout } from "./approved.ts";
import { assessAttempts, deliveredBy, type Unit } from "./attempts.ts";
import { assessByHand } from "./by-hand.ts";
import { type Landing, landingOf } from "./landing.ts";

/** Every task's state, in dependency order. `mayStart` is false while the branch is being brought up to date. */
export function assessTasks(facts: Approved, mayStart: boolean): Implementation["tasks"] {
  const { plan } = facts.approval;
  const subjects = new Map<TaskId, string>();
  const works = new Map<TaskId, Work>();

  return inDependencyOrder(plan.tasks).map((task) => {
    const subject = subjectOf(plan, task, subjects);
    const unit: Unit = {
      subject,
      choices: choiceSubject(facts.approval, subject),
      assignment: { kind: "task", task },
      files: task.files,
      commands: task.commands,
      commitMessage: taskCommitMessage(task),
    };
    const work = assessTask(facts, task, unit, works, mayStart);
    subjects.set(task.id, subject);
    works.set(task.id, work);
    return { task, work };
  });
}

/** Verified work outlives a new approval only if nothing that it was built on has changed. */
function subjectOf(plan: Plan, task: Task, subjects: Map<TaskId, string>): string {
  const { line: _, files, dependsOn, ...text } = task;
  const paths = files.map(({ action, path }) => `${action} ${path}`).sort();
  const dependencies = dependsOn.map((id) => subjects.get(id)).sort();
  const questions = plan.questions.map(({ id, text, answer }) => [id, text, answer]);
  return digest(text, paths, dependencies, questions, plan.approach);
}

function assessTask(facts: Approved, task: Task, unit: Unit, works: Map<TaskId, Work>, mayStart: boolean): Work {
  const attempts = assessAttempts(facts, unit);
  const { subject, retries, failed } = attempts;
  const common = { subject, retries, failed };

  const built = builtVersions(facts, task.id);
  // A plan that goes back to an earlier text does not bring that text's code back, so only the latest version counts.
  const present = built.findLast(({ landing }) => landing.state === "on-branch");
  const delivered = present?.change.subject === unit.subject && deliveredBy(facts, present.change, present.landing);
  if (delivered) return { ...common, ...delivered };

  // Removed or rewritten by a person. The model builds it again only when a maintainer retries.
  const removed = built.at(-1)?.change.subject === unit.subject && (retries === 0 || attempts.state === "verified");
  const byHand = assessByHand(facts, task, unit, removed);
  if (byHand?.state === "verified") return { ...common, ...byHand };

  const [skip] = choicesAbout(facts, subject, "skip");
  if (skip) return { ...common, state: "skipped", by: skip.by, reason: skip.reason, through: null };
  for (const id of task.dependsOn) {
    const dependency = works.get(id);
    if (dependency?.state !== "skipped") continue;
    return { ...common, state: "skipped", by: dependency.by, reason: "", through: dependency.through ?? id };
  }

  const on = task.dependsOn.filter((id) => works.get(id)?.state !== "verified");
  if (on.length > 0 || !mayStart) return { ...common, state: "waiting", on };
  if (byHand?.state === "running") return { ...common, ...byHand };

  const failedPush = byHand?.verified;
  const earlierWork = present !== undefined;
  if (removed) return { ...common, failedPush, state: "blocked", cause: "removed", earlierWork: false };
  if (task.files.some(({ path }) => isWorkflow(path))) {
    return { ...common, failedPush, state: "blocked", cause: "workflow", earlierWork: false };
  }
  return attempts.state === "blocked" ? { ...attempts, failedPush, earlierWork } : { ...attempts, failedPush };
}

/** The changes that landed for a task id, under any version of the plan. */
function builtVersions(facts: Approved, id: TaskId): { change: Changed; landing: Landing }[] {
  return resultsOf(facts.run, "changed").flatMap((change) => {
    const landing = change.taskId === id && landingOf(facts, change.patch.id);
    return landing ? [{ change, landing }] : [];
  });
}
