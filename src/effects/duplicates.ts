import { type Effect, markerOf } from "../run/effect.ts";
import type { Comment, Snapshot } from "../run/snapshot.ts";

/**
 * GitHub knows no fence, so a write that was in flight when its server was taken over can land beside its replacement.
 * The first of each marker stays, since that is the one that the app finds and keeps up to date.
 */
export function duplicateEffects({ issue, pull }: Snapshot): Effect[] {
  const threads = (pull?.threads ?? []).map(({ comments }) => comments);
  const comments = [issue.comments, pull?.comments ?? []].flatMap(repeats);
  // A thread that the app opened twice stays if someone has written in it.
  const openers = repeats(threads.flatMap((thread) => thread.slice(0, 1))).filter((opener) =>
    threads.some((thread) => thread.length === 1 && thread[0] === opener),
  );
  return [
    ...comments.map((comment) => deletion("delete-comment", comment)),
    ...[...threads.flatMap(repeats), ...openers].map((comment) => deletion("delete-reply", comment)),
  ];
}

function repeats(comments: readonly Comment[]): Comment[] {
  const seen = new Set<string>();
  return comments.filter((comment) => {
    const marker = markerOf(comment);
    if (marker === null) return false;
    const isRepeat = seen.has(marker);
    seen.add(marker);
    return isRepeat;
  });
}

function deletion(kind: "delete-comment" | "delete-reply", { id }: Comment): Effect {
  return { kind, key: `${kind}:${id}`, commentId: id };
}
