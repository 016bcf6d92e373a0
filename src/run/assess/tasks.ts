import type { Plan, Task, TaskId } from "../../plan/plan.ts";
import { inDependencyOrder } from "../../plan/task-order.ts";
import { isWorkflow } from "../../proof/file-kinds.ts";
import { digest } from "../../text/digest.ts";
import { taskCommitMessage } from "../commit-messages.ts";
import type { Implementation, Progress, Work } from "../situation.ts";
import { type Approved, choiceSubject, choicesAbout } from "./approved.ts";
import { assessAttempts, deliveredBy, type Unit } from "./attempts.ts";
import { assessByHand } from "./by-hand.ts";
import { type Built, builtVersions } from "./landing.ts";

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

/** In order: what is already there counts, then a skip, then the wait for dependencies, and only then new work. */
function assessTask(facts: Approved, task: Task, unit: Unit, works: Map<TaskId, Work>, mayStart: boolean): Work {
  const attempts = assessAttempts(facts, unit);
  const { subject, retries, failed } = attempts;
  const common = { subject, retries, failed };

  const built = builtVersions(facts, task.id);
  // A plan that goes back to an earlier text does not bring that text's code back, so only the latest version counts.
  const present = built.findLast(({ state }) => state === "present");
  const delivered = present?.change.subject === unit.subject && deliveredBy(facts, present.change, present.landing);
  if (delivered) return { ...common, ...delivered };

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
