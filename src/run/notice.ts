import type { Sha } from "../git/objects.ts";
import type { Login } from "./issue.ts";

/** A one-off answer to people, on the issue or pull request numbered `on`. */
export type Notice = { key: string; to: Login[]; on: number; says: NoticeContent };

export type NoticeContent =
  | { kind: "received"; commentId: number }
  | { kind: "not-maintainer" }
  | { kind: "answer-needs-maintainer" }
  | { kind: "empty-repository" }
  | { kind: "issue-closed" }
  | { kind: "edited-since-label" }
  | StartRefusal
  | { kind: "stale-approval"; changedIn: Sha | null }
  | { kind: "approval-waits"; obstacles: Obstacle[] }
  | { kind: "approval-lapsed"; because: "edited" | "feedback" }
  | { kind: "pointer" }
  | { kind: "help" }
  | { kind: "status" }
  | { kind: "cannot"; refusal: CommandRefusal };

/** A limit that keeps a run from beginning. */
export type StartRefusal =
  { kind: "too-many-runs"; limit: number } | { kind: "too-much-text"; characters: number; limit: number };

/** What keeps a plan from counting as approved. */
export type Obstacle =
  | { kind: "no-plan" }
  | { kind: "lint"; errors: number }
  | { kind: "settings" }
  | { kind: "changes-requested"; by: Login[] }
  | { kind: "quorum"; approvers: Login[]; needed: number; unconfirmed: Login[] };

export type CommandRefusal =
  | { kind: "no-run" }
  | { kind: "not-approved" }
  | { kind: "unknown-task"; target: string; known: string[] }
  | { kind: "skip-what"; open: string[] }
  | { kind: "nothing-to"; verb: "retry" | "skip" | "accept" | "resume"; target: string | null };
