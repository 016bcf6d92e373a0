import type { Snapshot } from "../core/snapshot.ts";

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

function normalised(label: string): string {
  return label
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, " ");
}
