import { unprocessable } from "../http/refusal.ts";
import { type PlacedComment, reviewCommentJson, reviewJson, simplePullJson } from "../json/pulls.ts";
import { type Account, canSee, type Hub, type Pull, type Review, type ReviewState, type Thread } from "../state.ts";
import { emit } from "../webhooks/events.ts";
import { recordEvent } from "./issues.ts";
import { newPost, touch } from "./posts.ts";
import { trackThread } from "./threads.ts";

export type Verdict = "APPROVE" | "REQUEST_CHANGES" | "COMMENT";

const STATES: Record<Verdict, ReviewState> = {
  APPROVE: "APPROVED",
  REQUEST_CHANGES: "CHANGES_REQUESTED",
  COMMENT: "COMMENTED",
};

/** Oldest first. */
export function reviewCommentsOf(pull: Pull, viewer: Account | undefined): PlacedComment[] {
  return pull.threads
    .flatMap((thread) => thread.comments.map((comment) => ({ pull, thread, comment })))
    .filter(({ comment }) => canSee(viewer, comment.review))
    .sort((a, b) => a.comment.id - b.comment.id);
}

export function checkVerdict(pull: Pull, user: Account, verdict: Verdict, saysSomething: boolean): void {
  if (verdict !== "COMMENT" && user === pull.user) {
    throw unprocessable(`Can not ${verdict === "APPROVE" ? "approve" : "request changes on"} your own pull request`);
  }
  if (verdict !== "APPROVE" && !saysSomething) throw unprocessable("Review must have a body or comments");
}

export function startReview(hub: Hub, pull: Pull, user: Account, body: string, commit: string): Review {
  if (pull.reviews.some((review) => review.user === user && review.state === "PENDING")) {
    throw unprocessable("User can only have one pending review per pull request");
  }
  const review: Review = { ...newPost(hub, user, body), state: "PENDING", commit, submittedAt: null };
  pull.reviews.push(review);
  return review;
}

export async function addComment(
  hub: Hub,
  pull: Pull,
  review: Review,
  thread: Thread,
  body: string,
): Promise<PlacedComment> {
  if (!pull.threads.includes(thread)) {
    pull.threads.push(thread);
    await trackThread(hub, thread, pull.changes);
  }
  const comment = { ...newPost(hub, review.user, body), review };
  thread.comments.push(comment);
  return { pull, thread, comment };
}

export function removeComment({ pull, thread, comment }: PlacedComment): void {
  thread.comments = thread.comments.filter((other) => other !== comment);
  pull.threads = pull.threads.filter(({ comments }) => comments.length > 0);
}

export function submitReview(hub: Hub, pull: Pull, review: Review, verdict: Verdict): void {
  touch(pull);
  review.state = STATES[verdict];
  review.submittedAt = pull.updatedAt;
  pull.requestedUsers = pull.requestedUsers.filter((user) => user !== review.user);
  emitReview(hub, pull, review, "submitted", review.user);
  for (const placed of reviewCommentsOf(pull, review.user)) {
    if (placed.comment.review === review) emitReviewComment(hub, placed, "created", review.user);
  }
}

export function dismissReview(hub: Hub, pull: Pull, review: Review, by: Account, message: string | null): void {
  const dismissed_review = { state: review.state.toLowerCase(), review_id: review.id, dismissal_message: message };
  review.state = "DISMISSED";
  recordEvent(hub, pull, "review_dismissed", by, { dismissed_review });
  emitReview(hub, pull, review, "dismissed", by);
}

export function emitReview(
  hub: Hub,
  pull: Pull,
  review: Review,
  action: "submitted" | "edited" | "dismissed",
  sender: Account,
  changes?: object,
): void {
  if (review.state === "PENDING") return;
  emit(hub, `pull_request_review.${action}`, sender, {
    review: { ...reviewJson(hub, pull, review), state: review.state.toLowerCase(), body: review.body || null },
    pull_request: simplePullJson(hub, pull),
    changes,
  });
}

export function emitReviewComment(
  hub: Hub,
  placed: PlacedComment,
  action: "created" | "edited" | "deleted",
  sender: Account,
  changes?: object,
): void {
  if (placed.comment.review.state === "PENDING") return;
  emit(hub, `pull_request_review_comment.${action}`, sender, {
    comment: reviewCommentJson(hub, placed),
    pull_request: simplePullJson(hub, placed.pull),
    changes,
  });
}
