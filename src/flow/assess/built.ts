import type { Changed } from "../../core/result.ts";
import { resultsOf } from "../../core/run.ts";
import { MAX_CHANGED_PATHS } from "../../core/snapshot.ts";
import type { TaskId } from "../../plan/plan.ts";
import type { Approved } from "./approved.ts";
import { type Landing, landingOf } from "./landing.ts";

/** `undone`: its commit is on the branch, but a later one, such as a revert or a repair, took all of it back. */
export type Built = { change: Changed; landing: Landing; state: "present" | "removed" | "undone" };

/** The changes that landed for a task id, under any version of the plan, and what has become of each. */
export function builtVersions(facts: Approved, id: TaskId): Built[] {
  return resultsOf(facts.run, "changed").flatMap((change): Built[] => {
    const landing = change.taskId === id && landingOf(facts, change.patch.id);
    if (!landing) return [];
    if (landing.state === "removed") return [{ change, landing, state: "removed" }];
    return [{ change, landing, state: isUndone(facts, change) ? "undone" : "present" }];
  });
}

function isUndone({ approval, branch }: Approved, { paths }: Changed): boolean {
  // A file that one task creates and another deletes is meant to leave no trace.
  const planned = approval.plan.tasks.flatMap(({ files }) => files);
  const isScaffolding = (path: string): boolean =>
    ["create", "delete"].every((action) => planned.some((file) => file.action === action && file.path === path));
  const lasting = paths.filter((path) => !isScaffolding(path));
  const seesAll = branch.changedPaths.length < MAX_CHANGED_PATHS;
  return seesAll && lasting.length > 0 && !lasting.some((path) => branch.changedPaths.includes(path));
}
