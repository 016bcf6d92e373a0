import { type Effect, findMarked, marker } from "../../core/effect.ts";
import type { Snapshot } from "../../core/snapshot.ts";

/** A comment on the issue or its pull request, unless it is there already: a write may succeed and its reply be lost. */
export function comment(snapshot: Snapshot, key: string, on: number, text: string): Effect[] {
  const existing = on === snapshot.pull?.number ? snapshot.pull.comments : snapshot.issue.comments;
  return findMarked(existing, key) ? [] : [{ kind: "comment", key, on, body: `${text}\n\n${marker(key)}` }];
}
