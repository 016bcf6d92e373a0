import type { Sha } from "../git/objects.ts";
import { visibleText } from "../text/visible-text.ts";
import type { Button, CheckRef } from "./effect.ts";
import type { Delivery, TerminalAction } from "./event.ts";
import { type CommentKind, commentKey, type Feedback, type FeedbackThread } from "./feedback.ts";
import { compareTimes, type IssueText, type Login, type Timestamp } from "./issue.ts";
import { isSameLabel } from "./label.ts";
import { hasLiveRun, type IssueRecord, type RunRecord, wasMarkedReady } from "./run.ts";
import type { Comment, Pull, Review, Snapshot, Thread } from "./snapshot.ts";

/** One thing that a person did. `key` names it, so that it is absorbed once however it is learnt of. */
export type Input = { key: string; by: Login; at: Timestamp } & Action;

type Action =
  /** `found`: by a sweep, which has no `issue` if the text was edited since. */
  | { kind: "labelled"; label: string; issue: IssueText | null; commentCount?: number; found: boolean }
  | { kind: "comment"; on: number; commentId: number; body: string; feedback: Feedback; issue: IssueText }
  /**
   * `review` is the state in which the review that carried it was submitted, as far as the app knows. `answersPerson`:
   * it is a reply to someone other than the app.
   */
  | { kind: "feedback"; feedback: Feedback; reviewId: number | null; review: Review["state"]; answersPerson?: boolean }
  | { kind: "bot-feedback"; feedback: Feedback }
  /** `delivered`: the commit is the webhook's word, which GitHub cannot have changed since. */
  | { kind: "approval"; reviewId: number; commit: Sha | null; delivered: boolean }
  | { kind: "change-request"; reviewId: number }
  | { kind: "terminal"; action: TerminalAction }
  | { kind: "click"; button: Button; check: CheckRef };

export type InputOf<Kind extends Input["kind"]> = Extract<Input, { kind: Kind }>;

/** What people did that was not absorbed yet, oldest first. Of bots, only the threads of trusted ones count. */
export function newInputs(record: IssueRecord, deliveries: Delivery[], snapshot: Snapshot): Input[] {
  const delivered = deliveries.flatMap((delivery) => inputsFromDelivery(delivery, record, snapshot));
  const found = inputsFromSnapshot(record, snapshot, approvingReviews(record, delivered));
  const seen = new Set(record.inbox.seen);
  const unseen = [...delivered, ...found].filter(({ key }) => !seen.has(key) && seen.add(key));
  return unseen.sort((a, b) => compareTimes(a.at, b.at) || rank(a) - rank(b) || idOf(a) - idOf(b));
}

// GitHub's times are to the second. Within one, ids give the order, and a review's comments come before its verdict.
function rank({ kind }: Input): number {
  return kind === "labelled" ? 0 : kind === "comment" ? 1 : 2;
}

function idOf(input: Input): number {
  // Of two reports of one labelling, the webhook knows more.
  if (input.kind === "labelled") return input.found ? 1 : 0;
  if (input.kind === "comment") return input.commentId;
  if (input.kind === "feedback") return (input.reviewId ?? 0) - 0.5;
  return "reviewId" in input ? input.reviewId : 0;
}

/** A dismissed review no longer says on GitHub that it approved. */
function approvingReviews({ run }: IssueRecord, delivered: Input[]): Set<number> {
  return new Set([
    ...(run?.intent.verdicts ?? []).flatMap(({ kind, reviewId }) => (kind === "approved" ? reviewId : [])),
    ...delivered.flatMap((input) => (input.kind === "approval" ? input.reviewId : [])),
  ]);
}

function inputsFromDelivery({ id, event }: Delivery, record: IssueRecord, snapshot: Snapshot): Input[] {
  const key = `delivery:${id}`;
  switch (event.kind) {
    case "labelled":
    case "label-found":
      if (!isSameLabel(event.label, snapshot.settingsFile.settings.label)) return [];
      return [{ ...event, kind: "labelled", key, found: event.kind === "label-found" }];
    case "commented": {
      const { commentId: id, at: createdAt, by, body, url, issue } = event;
      return [commentInput({ id, by, body, url, createdAt, editedAt: null }, record.ref.number, issue)];
    }
    case "approved": {
      const { by, at, reviewId, commit } = event;
      if (event.pull !== snapshot.pull?.number) return [];
      return [{ kind: "approval", key: `approval:${reviewId}:delivered`, by, at, reviewId, commit, delivered: true }];
    }
    case "terminal":
      return [{ ...event, key }];
    case "clicked":
      return event.check.run === record.run?.number ? [{ ...event, kind: "click", key }] : [];
    default:
      return [];
  }
}

function inputsFromSnapshot(record: IssueRecord, snapshot: Snapshot, approving: Set<number>): Input[] {
  const { issue, pull } = snapshot;
  const { title, body, author } = issue;
  const commentsOn = (on: number, comments: Comment[]): Input[] =>
    comments.filter(isByPerson).map((comment) => commentInput(comment, on, { title, body, author }));

  const onPull = pull ? commentsOn(pull.number, pull.comments) : [];
  const inReviews = pull ? inputsFromReviews(pull, approving) : [];
  if (!hasLiveRun(record)) return [...onPull, ...(pull?.state === "open" ? inReviews : [])];
  const sinceStart = issue.comments.filter(
    ({ createdAt }) => compareTimes(createdAt, record.run.intent.request.at) >= 0,
  );
  return [...commentsOn(record.ref.number, sinceStart), ...onPull, ...inReviews, ...inputsFromBots(record, snapshot)];
}

/** What a bot says of a draft waits until the code is ready, and counts then if it still applies. */
function inputsFromBots(record: RunRecord, { pull, settingsFile }: Snapshot): Input[] {
  if (!pull || !wasMarkedReady(record)) return [];
  const { trustedBots = [] } = settingsFile.settings;
  return pull.threads.flatMap((thread): Input[] => {
    const [first] = thread.comments;
    if (first?.from !== "other-bot" || !trustedBots.includes(first.by.toLowerCase())) return [];
    if (thread.resolved || thread.outdated || thread.path === record.run.intent.planPath) return [];
    const by = `${first.by}[bot]`;
    const feedback = { ...feedbackFrom("thread", { ...first, by }), thread: threadBefore(thread, 0) };
    return [{ kind: "bot-feedback", key: feedback.source, by, at: first.createdAt, feedback }];
  });
}

function commentInput(comment: Omit<Comment, "from">, on: number, issue: IssueText): Input {
  const { id: commentId, by, body, createdAt, editedAt } = comment;
  const feedback = feedbackFrom("comment", comment);
  return { kind: "comment", key: feedback.key, by, at: editedAt ?? createdAt, on, commentId, body, feedback, issue };
}

function inputsFromReviews({ threads, reviews }: Pull, approving: Set<number>): Input[] {
  const submitted = reviews.map(
    (review): Review => (approving.has(review.id) ? { ...review, state: "approved" } : review),
  );
  return [
    ...threads.flatMap((thread) => threadFeedback(thread, submitted)),
    ...submitted.filter(isByPerson).flatMap(reviewInputs),
  ];
}

function threadFeedback(thread: Thread, reviews: Review[]): Input[] {
  return thread.comments.flatMap((comment, index): Input[] => {
    const { by, reviewId, editedAt, createdAt } = comment;
    const review = reviews.find(({ id }) => id === reviewId);
    // Later pages of threads are read later, and can hold comments of a review that only the next snapshot shows.
    if (!isByPerson(comment) || (reviewId !== null && !review)) return [];
    const feedback = { ...feedbackFrom("thread", comment), thread: threadBefore(thread, index) };
    // A comment is dated when it is drafted, and may be edited then, long before its review is submitted.
    const times = [createdAt, editedAt ?? createdAt, review?.createdAt ?? createdAt];
    const at = times.reduce((latest, time) => (compareTimes(time, latest) > 0 ? time : latest));
    const answered = thread.comments.slice(0, index).findLast((earlier) => earlier.by !== by);
    const answersPerson = answered !== undefined && (answered.from !== "app" || /^@\w/.test(feedback.text));
    const state = review?.state ?? "commented";
    return [{ kind: "feedback", key: feedback.key, by, at, feedback, reviewId, review: state, answersPerson }];
  });
}

function reviewInputs(review: Review): Input[] {
  const { id: reviewId, by, state, commit, createdAt: at, editedAt } = review;
  const inputs: Input[] = [];
  const feedback = feedbackFrom("review", review);
  if (feedback.text !== "" && state !== "dismissed") {
    inputs.push({ kind: "feedback", key: feedback.key, by, at: editedAt ?? at, feedback, reviewId, review: state });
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

export function feedbackFrom(kind: CommentKind, comment: Omit<Comment, "from">): Feedback {
  const { id, body, by, url } = comment;
  const text = visibleText(body).trim();
  return { key: commentKey(kind, comment), source: `${kind}:${id}`, by, text, url, thread: null };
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
