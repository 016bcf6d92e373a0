import type { Login, Remark } from "./issue.ts";

export type Feedback = {
  /** Names the comment and its text, so that an edited comment is new feedback. */
  key: string;
  /** Names the comment alone. */
  source: string;
  by: Login;
  text: string;
  url: string;
  /** Null for a review's body and for `/plan <text>`. */
  thread: FeedbackThread | null;
  /** It came too late to be a note for a task. Like any note, it may go without a change or a reply. */
  missedNote?: true;
};

export type FeedbackThread = {
  id: string;
  path: string;
  /** As numbered when the thread began. Null for a comment on the whole file. */
  lines: { from: number; to: number; text: string } | null;
  outdated: boolean;
  earlier: Remark[];
};

export const replyOutcomes = ["changed", "answered", "declined"] as const;

export type Reply = { feedback: Feedback["key"]; outcome: (typeof replyOutcomes)[number]; text: string };
