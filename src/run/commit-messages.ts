import type { PlanChange, Task } from "../plan/plan.ts";
import { keepStart } from "../text/cut.ts";
import { commitText } from "../text/triggers.ts";
import { listed } from "../text/wording.ts";

export function planCommitMessage(issue: number): string {
  return `Add the plan for #${issue}`;
}

export function revisionCommitMessage(changes: PlanChange[]): string {
  const subjects = listed(
    changes.map(({ subject }) => subject),
    4,
  );
  return subjects ? commitText(`Revise the plan: ${subjects}`) : "Revise the plan";
}

export function taskCommitMessage({ id, title }: Task): string {
  return `${commitText(keepStart(`${id}: ${title}`, 200))}\n\nPlan-Task: ${id}`;
}

export const repairCommitMessage = "Repair what the last verification found";

export const reviewCommitMessage = "Repair what the review found";

export const followUpCommitMessage = "Make the changes asked for in review";

export const planRemovalMessage = "Remove the plan file";
