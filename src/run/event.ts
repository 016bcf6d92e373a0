import type { Sha } from "../git/objects.ts";
import type { Button, CheckRef } from "./check.ts";
import type { IssueText, Login, Timestamp } from "./issue.ts";

/**
 * What is kept of a webhook: only what could have changed by the time the app looks. Everything else is read from
 * GitHub afresh, so late, repeated and shuffled deliveries do no harm.
 */
export type Event =
  | { kind: "changed" }
  | { kind: "opened"; issue: IssueText }
  | { kind: "labelled"; by: Login; at: Timestamp; label: string; issue: IssueText; commentCount?: number }
  | FoundLabel
  | { kind: "commented"; by: Login; at: Timestamp; commentId: number; url: string; body: string; issue: IssueText }
  | { kind: "approved"; by: Login; at: Timestamp; pull: number; reviewId: number; commit: Sha }
  /** `pull` is null when the issue itself was closed. */
  | { kind: "closed"; at: Timestamp; pull: number | null }
  | { kind: "clicked"; by: Login; at: Timestamp; button: Button; check: CheckRef }
  | RepositoryEvent;

/** A labelling that a sweep read in the issue's events. `issue` is null if the text was edited since. */
export type FoundLabel = { kind: "label-found"; by: Login; at: Timestamp; label: string; issue: IssueText | null };

export type RepositoryEvent =
  | { kind: "installed" }
  /** The head of a merge group, or of a pull request that is not a run's. `branch` is null outside this repository. */
  | { kind: "other-head"; commit: Sha; branch: string | null };

export type Delivery = { id: string; event: Event };
