import { z } from "zod";
import type { Sha } from "../git/objects.ts";
import { digest } from "../text/digest.ts";
import type { Timestamp } from "./issue.ts";
import type { Comment, Snapshot } from "./snapshot.ts";
import type { Annotation } from "./status.ts";

/** A write to GitHub that is made once. Each can be repeated safely after a crash. */
export type Effect = { key: string } & (
  | { kind: "react"; commentId: number | null }
  | { kind: "create-label"; label: string; description: string }
  | { kind: "add-label"; label: string }
  | { kind: "remove-labels"; labels: string[] }
  | { kind: "comment"; on: number; body: string }
  /** `since` tells this run's pull request from one that an older branch of the same name had. */
  | {
      kind: "open-pull";
      branch: string;
      since: Timestamp;
      /** The branch is known to have none. */
      isFirst: boolean;
      base: string;
      title: string;
      titleIfNoDrafts: string;
      body: string;
    }
  | { kind: "reply"; pull: number; threadId: string; commentId: number; body: string }
  /** One review, and so one notification. */
  | { kind: "reply-in-review"; nodeId: string; replies: { key: string; threadId: string; body: string }[] }
  | { kind: "edit-comment"; commentId: number; body: string }
  | { kind: "edit-reply"; commentId: number; body: string }
  | { kind: "delete-comment"; commentId: number }
  | { kind: "delete-reply"; commentId: number }
  | { kind: "resolve"; threadId: string }
  | { kind: "suggest"; pull: number; commit: Sha; path: string; body: string; comments: LineComment[] }
  | { kind: "request-review"; pull: number; users: string[]; teams: string[] }
  | { kind: "dismiss"; pull: number; reviewId: number; message: string }
  /** `title` is set if it must change. */
  | { kind: "mark-ready"; pull: number; nodeId: string; draft: boolean; title: string | null }
  | { kind: "mark-draft"; nodeId: string }
  | { kind: "close-pull"; pull: number }
);

export type LineComment = { from: number; to: number; body: string };

/** What the forge should show of a run. */
export type View = {
  /** Only those that differ from what is shown. */
  texts: (CommentUpdate | DescriptionUpdate)[];
  /** For the head. Any other check of the app that is still open gets closed. */
  checks: Check[];
};

export type ViewUpdate =
  CommentUpdate | DescriptionUpdate | (CheckWrite & { kind: "check"; replaces: ShownCheck | undefined }) | CheckClosing;

/** `isNewest`: no later check run of the commit has its name. */
type CheckClosing = {
  kind: "close-check";
  commit: Sha;
  check: ShownCheck;
  isNewest: boolean;
  externalId: string;
  output: { title: string; summary: string };
};

/** `commentId` is null until the comment exists. */
export type CommentUpdate = { kind: "comment"; on: number; commentId: number | null; body: string };

/** Refused unless the description is still `replaces`, since people edit it too. */
export type DescriptionUpdate = { kind: "description"; pull: number; replaces: string; body: string };

/** Ends a comment, so that the app can find it again. */
export function marker(key: string): string {
  return `<!-- planfirst:${digest(key)} -->`;
}

/** Anyone can copy a marker, so only the app's own comments have one. */
export function markerOf({ from, body }: Comment): string | null {
  return from === "app" ? markerIn(body) : null;
}

export function markerIn(body: string): string | null {
  return /<!-- planfirst:\w+ -->$/.exec(body.trimEnd())?.[0] ?? null;
}

export function findMarked<C extends Comment>(comments: readonly C[], key: string): C | undefined {
  const wanted = marker(key);
  return comments.find((comment) => markerOf(comment) === wanted);
}

/** A comment on the issue or its pull request, unless it is there already: a write may succeed and its reply be lost. */
export function comment(snapshot: Snapshot, key: string, on: number, text: string): Effect[] {
  const existing = on === snapshot.pull?.number ? snapshot.pull.comments : snapshot.issue.comments;
  return findMarked(existing, key) ? [] : [{ kind: "comment", key, on, body: `${text}\n\n${marker(key)}` }];
}

export type Conclusion = "success" | "failure" | "action_required" | "cancelled" | "skipped" | "neutral";

export type Check = {
  name: string;
  /** What its buttons act on: a task id, `Verification`, or null for the whole run. */
  target: string | null;
  state: "queued" | "in_progress" | Conclusion;
  title: string;
  summary: string;
  annotations: Annotation[];
  buttons: { identifier: string; label: string; description: string }[];
};

/** Whose check a check run is. */
export type CheckRef = z.infer<typeof checkRefSchema>;
export const checkRefSchema = z.object({ issue: z.number(), run: z.number(), target: z.string().nullable() });

/** Routes clicks back to the run, and ends in a digest that tells whether GitHub already shows this very content. */
export function externalId(issue: number, run: number, check: Check): string {
  return `${issue}/${run}/${check.target ?? ""}/${digest(check)}`;
}

export function parseExternalId(id: string): CheckRef | null {
  const [, issue, run, target] = /^(\d+)\/(\d+)\/([^/]*)\/\w+$/.exec(id) ?? [];
  return issue && run ? { issue: Number(issue), run: Number(run), target: target || null } : null;
}

export type Button = z.infer<typeof buttonSchema>;
export const buttonSchema = z.enum(["retry", "skip", "accept"]);

export type ShownCheck = { id: number; name: string; externalId: string; open: boolean };

export type CheckWrite = { commit: Sha; check: Check; externalId: string; detailsUrl?: string };
