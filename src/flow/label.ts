import type { Snapshot } from "../core/snapshot.ts";

/** "Plan First" and "plan-first" are the same label to the people who type them. */
export function isSameLabel(a: string, b: string): boolean {
  return normalised(a) === normalised(b);
}

export function hasLabel({ issue }: Snapshot, label: string): boolean {
  return issue.labels.some((name) => isSameLabel(name, label));
}

function normalised(label: string): string {
  return label
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, " ");
}
