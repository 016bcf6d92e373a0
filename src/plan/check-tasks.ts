import type { Reuse, TaskId } from "./plan.ts";
import { isGlob, matcherFor } from "./planned-files.ts";
import { type ProblemReport, quoted } from "./problems.ts";
import type { LocatedTask } from "./read/tasks.ts";
import { dependentsOf } from "./task-order.ts";

export const MAX_TASKS = 12;

/** Ids are unique, and every dependency names one of them. */
export function checkTaskIds(tasks: readonly LocatedTask[], report: ProblemReport): void {
  const lineOf = new Map<TaskId, number>();
  for (const { id, line } of tasks) {
    const earlier = lineOf.get(id);
    if (earlier) report.error(line, `${id} is already on line ${earlier}. Give this task another id.`);
    else lineOf.set(id, line);
  }
  for (const task of tasks) {
    for (const id of task.dependsOn.filter((id) => !lineOf.has(id))) {
      report.error(task.dependsOnLine, `${task.id} depends on ${id}, which is not in the plan.`);
    }
  }
  const excess = tasks[MAX_TASKS];
  if (excess) {
    report.error(excess.line, `The plan has ${tasks.length} tasks, and the limit is ${MAX_TASKS}. Plan a first slice.`);
  }
}

/** Reports each cycle once, at its first task. */
export function checkCycles(tasks: readonly LocatedTask[], report: ProblemReport): void {
  const reported = new Set<TaskId>();
  for (const task of tasks) {
    const dependents = dependentsOf(tasks, task.id);
    if (reported.has(task.id) || !dependents.includes(task.id)) continue;
    const cycle = dependents.filter((id) => dependentsOf(tasks, id).includes(task.id));
    for (const id of cycle) reported.add(id);
    const fact =
      cycle.length === 1
        ? `${task.id} depends on itself`
        : `${cycle.slice(0, -1).join(", ")} and ${cycle.at(-1)} depend on each other`;
    report.error(task.dependsOnLine, `${fact}. Remove a dependency.`);
  }
}

const MAX_PLAN_LINES = 150;
const MAX_TITLE_CHARACTERS = 60;
const MAX_TASK_LINES = 200;
const MIN_TASK_LINES = 20;

export function checkPlanLength(lines: number, report: ProblemReport): void {
  if (lines <= MAX_PLAN_LINES) return;
  report.warning(MAX_PLAN_LINES + 1, `The plan has ${lines} lines. Shorten it to ${MAX_PLAN_LINES} or fewer.`);
}

export function checkTitle(owner: string, title: string, line: number, report: ProblemReport): void {
  const { length } = [...title];
  if (length <= MAX_TITLE_CHARACTERS) return;
  report.warning(line, `${owner}'s title has ${length} characters. Shorten it to ${MAX_TITLE_CHARACTERS} or fewer.`);
}

export function checkTaskSizes(tasks: readonly LocatedTask[], report: ProblemReport): void {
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
export function checkSharedFiles(tasks: readonly LocatedTask[], report: ProblemReport): void {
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

export function checkTaskPathsExist(
  tasks: readonly LocatedTask[],
  paths: readonly string[],
  report: ProblemReport,
): void {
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
  }
}

/** What is reused may be a file, a directory or a glob. */
export function checkReusedPathsExist(
  reuse: readonly Reuse[],
  tasks: readonly LocatedTask[],
  paths: readonly string[],
  report: ProblemReport,
): void {
  const available = [...paths, ...createdBy(tasks)];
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
