import { z } from "zod";
import { digest } from "../text/digest.ts";
import { remarkSchema } from "./issue.ts";
import type { Comment } from "./snapshot.ts";

export type FeedbackThread = z.infer<typeof threadSchema>;
export const threadSchema = z.object({
  id: z.string(),
  path: z.string(),
  /** As numbered when the thread began. Null for a comment on the whole file. */
  lines: z.object({ from: z.number(), to: z.number(), text: z.string() }).nullable(),
  outdated: z.boolean(),
  earlier: remarkSchema.array(),
});

export type Feedback = z.infer<typeof feedbackSchema>;
export const feedbackSchema = z.object({
  /** Identifies the comment together with its text, so that an edited comment is new feedback. */
  key: z.string(),
  /** Identifies the comment, whatever its text. */
  source: z.string(),
  by: z.string(),
  text: z.string(),
  url: z.string(),
  /** Null for a review's body and for `/plan <text>`. */
  thread: threadSchema.nullable(),
  /** It was meant as a note for a task, but came after the task was done. It needs neither a change nor a reply. */
  missedNote: z.literal(true).optional(),
  /** It is for the planner, although it came while an approval was in force. */
  aboutPlan: z.literal(true).optional(),
});

export const replyOutcomes = ["changed", "answered", "declined"] as const;

/** `feedback` is the key of the feedback that it answers. */
export type Reply = z.infer<typeof replySchema>;
export const replySchema = z.object({ feedback: z.string(), outcome: z.enum(replyOutcomes), text: z.string() });

export type CommentKind = "comment" | "review" | "thread";

/** Changes with every edit, even one that brings an earlier text back. */
export function commentKey(kind: CommentKind, { id, body, editedAt }: Omit<Comment, "from">): string {
  return `${kind}:${id}:${digest(body, editedAt)}`;
}

/** An edit replaces the version before it. If `feedback` may be out of order, `seen` has its keys in order. */
export function latestVersions(feedback: Feedback[], seen: string[] = []): Feedback[] {
  const latest = new Map<string, Feedback>();
  for (const each of feedback) {
    const other = latest.get(each.source);
    if (!other || seen.indexOf(other.key) <= seen.indexOf(each.key)) latest.set(each.source, each);
  }
  return [...latest.values()];
}

export function isFromBot({ by }: Feedback): boolean {
  return by.endsWith("[bot]");
}

export function isReviewBody({ source }: Feedback): boolean {
  return source.startsWith("review:");
}
