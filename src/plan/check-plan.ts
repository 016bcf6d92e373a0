import { listed } from "../text/wording.ts";
import type { Reuse } from "./plan.ts";
import { isGlob, matcherFor } from "./planned-files.ts";
import { type ProblemReport, quoted } from "./problems.ts";
import type { LocatedTask } from "./read/tasks.ts";
import { dependentsOf } from "./task-order.ts";

type CheckedPlan = { title: string; titleLine: number; lineCount: number; tasks: LocatedTask[]; reuse: Reuse[] };

const MAX_TASKS = 12;
const MAX_PLAN_LINES = 150;
const MAX_TITLE_CHARACTERS = 60;
const MAX_TASK_LINES = 200;
const MIN_TASK_LINES = 20;

/** The rules about sizes and about several tasks. Paths are looked up only if the repository's `paths` are given. */
export function checkPlan(plan: CheckedPlan, paths: readonly string[] | undefined, report: ProblemReport): void {
  const { title, titleLine, lineCount, tasks, reuse } = plan;
  if (lineCount > MAX_PLAN_LINES) {
    report.warning(MAX_PLAN_LINES + 1, `The plan has ${lineCount} lines. Shorten it to ${MAX_PLAN_LINES} or fewer.`);
  }
  checkTitle("The plan", title, titleLine, report);
  checkTaskIds(tasks, report);
  checkTaskSizes(tasks, report);
  if (paths) checkReusedPathsExist(reuse, [...paths, ...createdBy(tasks)], report);
  // The rest compares every task with every other, which is too slow for a plan that is far over the limit.
  if (tasks.length > 2 * MAX_TASKS) return;
  checkCycles(tasks, report);
  checkSharedFiles(tasks, report);
  if (paths) checkTaskPathsExist(tasks, paths, report);
}

/** Ids are unique, and every dependency names one of them. */
function checkTaskIds(tasks: readonly LocatedTask[], report: ProblemReport): void {
  report.repeatedIds(tasks, "task");
  const ids = new Set(tasks.map(({ id }) => id));
  for (const task of tasks) {
    for (const id of task.dependsOn.filter((id) => !ids.has(id))) {
      report.error(task.dependsOnLine, `${task.id} depends on ${id}, which is not in the plan.`);
    }
  }
  const excess = tasks[MAX_TASKS];
  if (excess) {
    report.error(excess.line, `The plan has ${tasks.length} tasks, and the limit is ${MAX_TASKS}. Plan a first slice.`);
  }
}

/** Reports each cycle once, at its first task. */
function checkCycles(tasks: readonly LocatedTask[], report: ProblemReport): void {
  for (const task of tasks) {
    const cycle = dependentsOf(tasks, task.id).filter((id) => dependentsOf(tasks, id).includes(task.id));
    if (task !== tasks.find(({ id }) => cycle.includes(id))) continue;
    const relation = cycle.length === 1 ? "depends on itself" : "depend on each other";
    report.error(task.dependsOnLine, `${listed(cycle, Infinity)} ${relation}. Remove a dependency.`);
  }
}

function checkTitle(owner: string, title: string, line: number, report: ProblemReport): void {
  const { length } = [...title];
  if (length <= MAX_TITLE_CHARACTERS) return;
  report.warning(line, `${owner}'s title has ${length} characters. Shorten it to ${MAX_TITLE_CHARACTERS} or fewer.`);
}

function checkTaskSizes(tasks: readonly LocatedTask[], report: ProblemReport): void {
  for (const { id, title, line, estimatedLines, estimateLine } of tasks) {
    checkTitle(id, title, line, report);
    if (estimateLine === undefined) continue;
    if (estimatedLines > MAX_TASK_LINES) {
      report.warning(estimateLine, `${id} is above ${MAX_TASK_LINES} lines. Split it.`);
    } else if (estimatedLines < MIN_TASK_LINES && tasks.length > 1) {
      report.warning(estimateLine, `${id} is below ${MIN_TASK_LINES} lines. Merge it into another task.`);
    }
  }
}

/** Tasks with no order between them run side by side, and would collide on a file that they share. */
function checkSharedFiles(tasks: readonly LocatedTask[], report: ProblemReport): void {
  const all = tasks.map((task) => ({
    id: task.id,
    dependents: dependentsOf(tasks, task.id),
    files: task.locatedFiles.map((file) => ({ ...file, covers: matcherFor(file) })),
  }));
  for (const [index, task] of all.entries()) {
    for (const other of all.slice(0, index)) {
      if (other.id === task.id || other.dependents.includes(task.id) || task.dependents.includes(other.id)) continue;
      for (const file of task.files) {
        const shared = other.files.find((theirs) => theirs.covers(file.path) || file.covers(theirs.path));
        if (!shared) continue;
        const path = quoted(isGlob(file.path) ? shared.path : file.path);
        report.warning(file.line, `${other.id} and ${task.id} both change ${path}. Make one depend on the other.`);
      }
    }
  }
}

function checkTaskPathsExist(tasks: readonly LocatedTask[], paths: readonly string[], report: ProblemReport): void {
  for (const [index, task] of tasks.entries()) {
    const dependents = dependentsOf(tasks, task.id);
    const earlier = tasks.filter((other, otherIndex) =>
      otherIndex <= index ? !dependents.includes(other.id) : dependentsOf(tasks, other.id).includes(task.id),
    );
    const available = [...paths, ...createdBy(earlier)];
    for (const file of task.locatedFiles) {
      if (file.action === "create" || available.some(matcherFor(file))) continue;
      const advice = available.some((path) => path.startsWith(`${file.path}/`))
        ? 'is a directory. Name each file, or use a glob with "Edit:".'
        : "is not in the repository, and no earlier task creates it. Check the path.";
      report.warning(file.line, `${quoted(file.path)} ${advice}`);
    }
    for (const { path } of task.breaks ?? []) {
      if (available.some(matcherFor({ action: "edit", path }))) continue;
      report.warning(task.line, `${task.id} breaks ${quoted(path)}, which is not in the repository. Check the path.`);
    }
  }
}

/** What is reused may be a file, a directory or a glob. */
function checkReusedPathsExist(reuse: readonly Reuse[], available: readonly string[], report: ProblemReport): void {
  for (const { path, line } of reuse) {
    const matches = matcherFor({ action: "edit", path });
    const directory = path.endsWith("/") ? path : `${path}/`;
    if (available.some((candidate) => matches(candidate) || candidate.startsWith(directory))) continue;
    report.warning(line, `${quoted(path)} is not in the repository, and no task creates it. Check the path.`);
  }
}

function createdBy(tasks: readonly LocatedTask[]): string[] {
  return tasks.flatMap((task) => task.files.filter((file) => file.action === "create").map((file) => file.path));
}
