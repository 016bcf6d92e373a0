import { CommentBody } from "../actions/posts.ts";
import { changesAt } from "../actions/pulls.ts";
import { addComment, checkVerdict, startReview, submitReview, type Verdict } from "../actions/reviews.ts";
import { parse, Refusal } from "../http/refusal.ts";
import { nodeId } from "../json/links.ts";
import { type Account, canSee, type Pull, pullsOf, type Review } from "../state.ts";
import { globalId, resolved, TypedError } from "./errors.ts";
import { demand, reviewCommentNode, reviewNode, type View, visibleComments } from "./nodes.ts";

type Event = Verdict | "DISMISS";
type NewReview = {
  pullRequestId: string;
  body?: string;
  commitOID?: string;
  event?: Event;
  threads?: unknown;
  comments?: unknown;
};
type NewReply = { pullRequestReviewThreadId: string; pullRequestReviewId?: string; body: string };
type Submission = { pullRequestReviewId?: string; event: Event; body?: string };

export function reviewMutations(view: View, viewer: Account): object {
  const { hub } = view;

  /** Gives REST's refusals the form that they have in GraphQL. */
  const mutation =
    <Input>(act: (input: Input) => Promise<object>) =>
    async ({ input }: { input: Input & { clientMutationId?: string } }) => {
      demand(view, "pull_requests", "write");
      const payload = await act(input).catch((error) => {
        throw error instanceof Refusal
          ? new TypedError("UNPROCESSABLE", String(error.errors?.[0] ?? error.message))
          : error;
      });
      return { clientMutationId: input.clientMutationId, ...payload };
    };

  function pendingReview(pulls: Pull[], id: string): { pull: Pull; review: Review } {
    const all = pulls.flatMap((pull) => pull.reviews.map((review) => ({ pull, review })));
    const match = all.find(({ review }) => nodeId("PullRequestReview", review.id) === id && canSee(viewer, review));
    const { pull, review } = resolved(match, globalId(id));
    if (review.state !== "PENDING") throw new TypedError("VALIDATION", "Review has already been submitted.");
    return { pull, review };
  }

  function checkedVerdict(pull: Pull, event: Event, saysSomething: boolean): Verdict {
    if (event === "DISMISS") throw new Error("The stand-in does not have the event DISMISS.");
    checkVerdict(pull, viewer, event, saysSomething);
    return event;
  }

  return {
    addPullRequestReview: mutation(async ({ pullRequestId, body, commitOID, event, threads, comments }: NewReview) => {
      if (threads || comments) throw new Error("The stand-in starts threads only through REST.");
      const match = pullsOf(hub).find(({ pullId }) => nodeId("PullRequest", pullId) === pullRequestId);
      const pull = resolved(match, globalId(pullRequestId));
      const { head } = await changesAt(hub, pull, commitOID ?? undefined);
      const verdict = event && checkedVerdict(pull, event, Boolean(body));
      const review = startReview(hub, pull, viewer, body ?? "", head.sha);
      if (verdict) submitReview(hub, pull, review, verdict);
      return { pullRequestReview: reviewNode(view, pull, review) };
    }),

    addPullRequestReviewThreadReply: mutation(async (input: NewReply) => {
      const { pullRequestReviewThreadId: threadId, pullRequestReviewId: reviewId } = input;
      const match = pullsOf(hub)
        .flatMap((pull) => pull.threads.map((thread) => ({ pull, thread })))
        .filter(({ thread }) => visibleComments(view, thread).length > 0)
        .find(({ thread }) => nodeId("PullRequestReviewThread", thread.id) === threadId);
      const { pull, thread } = resolved(match, globalId(threadId));
      const body = parse(CommentBody, input.body);
      // A reply that names no review still joins its author's pending one, and is sent at once only if there is none.
      const pending = reviewId
        ? pendingReview([pull], reviewId).review
        : pull.reviews.find(({ user, state }) => user === viewer && state === "PENDING");
      const review = pending ?? startReview(hub, pull, viewer, "", pull.changes.head.sha);
      const { comment } = await addComment(hub, pull, review, thread, body);
      if (!pending) submitReview(hub, pull, review, "COMMENT");
      return { comment: reviewCommentNode(view, pull, thread, comment) };
    }),

    submitPullRequestReview: mutation(async ({ pullRequestReviewId, event, body }: Submission) => {
      if (!pullRequestReviewId) throw new Error("The stand-in submits a review only by its id.");
      const { pull, review } = pendingReview(pullsOf(hub), pullRequestReviewId);
      const hasComments = pull.threads.some(({ comments }) => comments.some((comment) => comment.review === review));
      const verdict = checkedVerdict(pull, event, hasComments || Boolean(body ?? review.body));
      review.body = body ?? review.body;
      submitReview(hub, pull, review, verdict);
      return { pullRequestReview: reviewNode(view, pull, review) };
    }),
  };
}
