import type { Task, TaskId } from "./plan.ts";

type Node = Pick<Task, "id" | "dependsOn">;

/**
 * Always takes the first task in the plan whose dependencies are placed, so a plan that is in order stays as it is.
 * A dependency that is not among `tasks` counts as met. A valid plan has no cycle; tasks in one would come last.
 */
export function inDependencyOrder(tasks: readonly Task[]): Task[] {
  const waiting = [...tasks];
  const ordered: Task[] = [];
  const isReady = (task: Task): boolean => !waiting.some((other) => task.dependsOn.includes(other.id));
  while (waiting.length > 0) ordered.push(...waiting.splice(Math.max(0, waiting.findIndex(isReady)), 1));
  return ordered;
}

/** The tasks that need `id`, directly or through others, in the plan's order. */
export function dependentsOf(tasks: readonly Node[], id: TaskId): TaskId[] {
  const found = new Set<TaskId>();
  const toVisit = [id];
  for (const needed of toVisit) {
    for (const task of tasks) {
      if (found.has(task.id) || !task.dependsOn.includes(needed)) continue;
      found.add(task.id);
      toVisit.push(task.id);
    }
  }
  return tasks.map((task) => task.id).filter((taskId) => found.has(taskId));
}
