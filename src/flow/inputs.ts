import type { CheckRef } from "../core/check.ts";
import type { Button, Delivery } from "../core/event.ts";
import type { Feedback } from "../core/feedback.ts";
import type { Sha } from "../core/git.ts";
import { compareTimes, type IssueText, type Login, type Timestamp } from "../core/issue.ts";
import { hasLiveRun, type IssueRecord } from "../core/run.ts";
import type { Comment, Pull, Review, Snapshot } from "../core/snapshot.ts";
import { commentKey, feedbackFrom, threadBefore } from "./feedback.ts";
import { isSameLabel } from "./label.ts";

/** One thing that a person did. `key` names it, so that it is absorbed once however it is learnt of. */
export type Input = { key: string; by: Login; at: Timestamp } & (
  | { kind: "labelled"; label: string; issue: IssueText }
  | { kind: "comment"; on: number; commentId: number; url: string; body: string; issue: IssueText }
  | { kind: "feedback"; feedback: Feedback; review: Review["state"] }
  /** `delivered`: the commit is the webhook's word, which GitHub cannot have changed since. */
  | { kind: "approval"; reviewId: number; commit: Sha | null; delivered: boolean }
  | { kind: "change-request"; reviewId: number }
  | { kind: "click"; button: Button; check: CheckRef }
);

export type InputOf<Kind extends Input["kind"]> = Extract<Input, { kind: Kind }>;

/** What people did that was not absorbed yet, oldest first. Bots do nothing that counts. */
export function newInputs(record: IssueRecord, deliveries: Delivery[], snapshot: Snapshot): Input[] {
  const delivered = deliveries.flatMap((delivery) => inputsFromDelivery(delivery, record, snapshot));
  const found = inputsFromSnapshot(record, snapshot);
  const seen = new Set(record.inbox.seen);
  const unseen = [...delivered, ...found].filter(({ key }) => !seen.has(key) && seen.add(key));
  return unseen.sort((a, b) => compareTimes(a.at, b.at) || rank(a) - rank(b) || idOf(a) - idOf(b));
}

// GitHub's times are to the second. Within one, a review's comments come before its verdict.
function rank({ kind }: Input): number {
  return ["labelled", "comment", "feedback"].includes(kind) ? Number(kind !== "labelled") : 2;
}

function idOf(input: Input): number {
  if (input.kind === "comment") return input.commentId;
  return "reviewId" in input ? input.reviewId : 0;
}

function inputsFromDelivery({ id, event }: Delivery, record: IssueRecord, snapshot: Snapshot): Input[] {
  const key = `delivery:${id}`;
  switch (event.kind) {
    case "labelled":
      return isSameLabel(event.label, snapshot.settingsFile.settings.label) ? [{ ...event, key }] : [];
    case "commented": {
      const comment = { id: event.commentId, body: event.body };
      return [{ ...event, kind: "comment", key: commentKey("comment", comment), on: record.ref.number }];
    }
    case "approved": {
      const { by, at, reviewId, commit } = event;
      const dismissed = snapshot.pull?.reviews.some(({ id, state }) => id === reviewId && state === "dismissed");
      if (event.pull !== snapshot.pull?.number || dismissed) return [];
      return [{ kind: "approval", key: `approval:${reviewId}:delivered`, by, at, reviewId, commit, delivered: true }];
    }
    case "clicked":
      return event.check.run === record.run?.number ? [{ ...event, kind: "click", key }] : [];
    default:
      return [];
  }
}

function inputsFromSnapshot(record: IssueRecord, { issue, pull }: Snapshot): Input[] {
  const { title, body, author } = issue;
  const commentsOn = (on: number, comments: Comment[]): Input[] =>
    comments.filter(isByPerson).map((comment) => ({
      kind: "comment",
      key: commentKey("comment", comment),
      by: comment.by,
      at: comment.editedAt ?? comment.createdAt,
      on,
      commentId: comment.id,
      url: comment.url,
      body: comment.body,
      issue: { title, body, author },
    }));

  const onPull = pull ? commentsOn(pull.number, pull.comments) : [];
  if (!hasLiveRun(record)) return onPull;
  const sinceStart = issue.comments.filter(
    ({ createdAt }) => compareTimes(createdAt, record.run.intent.request.at) >= 0,
  );
  const reviews = pull ? [...threadFeedback(pull), ...pull.reviews.filter(isByPerson).flatMap(reviewInputs)] : [];
  return [...commentsOn(record.ref.number, sinceStart), ...onPull, ...reviews];
}

function threadFeedback({ threads, reviews }: Pull): Input[] {
  return threads.flatMap((thread) =>
    thread.comments.flatMap((comment, index) => {
      if (!isByPerson(comment)) return [];
      const review = reviews.find(({ id }) => id === comment.reviewId);
      const feedback = { ...feedbackFrom("thread", comment), thread: threadBefore(thread, index) };
      // A comment is dated when it is drafted, which can be long before its review is submitted.
      const at = comment.editedAt ?? review?.createdAt ?? comment.createdAt;
      return {
        kind: "feedback",
        key: feedback.key,
        by: comment.by,
        at,
        feedback,
        review: review?.state ?? "commented",
      };
    }),
  );
}

function reviewInputs(review: Review): Input[] {
  const { id: reviewId, by, state, commit, createdAt: at } = review;
  const inputs: Input[] = [];
  const feedback = feedbackFrom("review", review);
  if (feedback.text !== "" && state !== "dismissed") {
    inputs.push({ kind: "feedback", key: feedback.key, by, at: review.editedAt ?? at, feedback, review: state });
  }
  if (state === "approved") {
    inputs.push({ kind: "approval", key: `approval:${reviewId}`, by, at, reviewId, commit, delivered: false });
  }
  if (state === "changes_requested") {
    inputs.push({ kind: "change-request", key: `change-request:${reviewId}`, by, at, reviewId });
  }
  return inputs;
}

function isByPerson(comment: Comment): boolean {
  return comment.from === "person";
}
