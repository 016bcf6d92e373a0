import { digest } from "../../text/digest.ts";
import { visibleText } from "../../text/visible-text.ts";
import type { Feedback, FeedbackThread } from "../feedback.ts";
import type { Comment, Thread } from "../snapshot.ts";

type Place = "comment" | "review" | "thread";

type Version = Pick<Comment, "id" | "body" | "editedAt">;

/** Changes with every edit, even one that brings an earlier text back. */
export function commentKey(place: Place, { id, body, editedAt }: Version): string {
  return `${place}:${id}:${digest(body, editedAt)}`;
}

export function feedbackFrom(place: Place, comment: Version & Pick<Comment, "by" | "url">): Feedback {
  const { id, body, by, url } = comment;
  const text = visibleText(body).trim();
  return { key: commentKey(place, comment), source: `${place}:${id}`, by, text, url, thread: null };
}

/** An edit replaces the version before it. */
export function latestVersions(feedback: Feedback[]): Feedback[] {
  return [...new Map(feedback.map((each) => [each.source, each])).values()];
}

/** A thread as it stood just before its comment number `index`. */
export function threadBefore(thread: Thread, index: number): FeedbackThread {
  const { id, path, outdated, lines, comments } = thread;
  return {
    id,
    path,
    outdated,
    lines: lines && { from: lines.from, to: lines.to, text: commentedLines(comments[0]?.hunk ?? "", lines) },
    earlier: comments.slice(0, index).map(({ by, body }) => ({ by, text: visibleText(body).trim() })),
  };
}

/** GitHub ends a comment's hunk at the line commented on, and keeps it however the file changes later. */
function commentedLines(hunk: string, { from, to, side }: NonNullable<Thread["lines"]>): string {
  const ofThisSide = side === "new" ? /^[ +]/ : /^[ -]/;
  return hunk
    .split(/\r?\n/)
    .filter((line) => ofThisSide.test(line))
    .slice(from - to - 1)
    .map((line) => line.slice(1).replace(/\r$/, ""))
    .join("\n");
}

export function isReviewBody({ source }: Feedback): boolean {
  return source.startsWith("review:");
}
