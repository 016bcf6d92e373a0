import type { TaskId } from "../plan.ts";
import type { Report } from "../problems.ts";
import type { LocatedTask } from "../read/tasks.ts";
import { dependentsOf } from "../task-order.ts";

export const MAX_TASKS = 12;

/** Ids are unique, and every dependency names one of them. */
export function checkTaskIds(tasks: readonly LocatedTask[], report: Report): void {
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
export function checkCycles(tasks: readonly LocatedTask[], report: Report): void {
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
