import { effectKey } from "./keys.ts";
import type { Run } from "./run.ts";
import type { Snapshot } from "./snapshot.ts";

/** "Plan First" and "plan-first" are the same label to the people who type them. */
export function isSameLabel(a: string, b: string): boolean {
  return normalised(a) === normalised(b);
}

/** The spellings of the label that are on the issue. */
export function spellingsOf({ issue }: Snapshot, label: string): string[] {
  return issue.labels.filter((name) => isSameLabel(name, label));
}

export function hasLabel(snapshot: Snapshot, label: string): boolean {
  return spellingsOf(snapshot, label).length > 0;
}

/** The effect that puts the label on for a run that `/plan` started. */
export function labelKey(run: Run): string {
  return effectKey(run, "label");
}

function normalised(label: string): string {
  return label
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, " ");
}
