import { z } from "zod";
import { CommentBody, editPost, ReviewBody } from "../actions/posts.ts";
import { changesAt } from "../actions/pulls.ts";
import {
  addComment,
  checkVerdict,
  dismissReview,
  emitReview,
  removeComment,
  reviewCommentsOf,
  startReview,
  submitReview,
} from "../actions/reviews.ts";
import { Anchor, newThread } from "../actions/threads.ts";
import { paged } from "../http/paging.ts";
import { found, parse, Refusal, unprocessable } from "../http/refusal.ts";
import { actor, authorOr, type Call, ok, REPO, type Reply, type Route, route } from "../http/route.ts";
import { legacyReviewCommentJson, type PlacedComment, reviewJson } from "../json/pulls.ts";
import { canSee, type Pull, type Review } from "../state.ts";
import { pullIn } from "./lookup.ts";

const REVIEWS = `${REPO}/pulls/{pull_number}/reviews`;

const Verdict = z.enum(["APPROVE", "REQUEST_CHANGES", "COMMENT"]);
const NewReview = z.object({
  commit_id: z.string().optional(),
  body: ReviewBody.default(""),
  event: Verdict.optional(),
  // A comment on a whole file can only be made on its own.
  comments: z.array(Anchor.omit({ subject_type: true }).extend({ body: CommentBody }).strict()).default([]),
});
const Submission = z.object({ event: Verdict, body: ReviewBody.optional() });

function reviewIn(call: Call): { pull: Pull; review: Review; comments: PlacedComment[] } {
  const pull = pullIn(call);
  const { account } = call.caller;
  const review = found(pull.reviews.find((one) => one.id === Number(call.param("review_id")) && canSee(account, one)));
  return { pull, review, comments: reviewCommentsOf(pull, account).filter(({ comment }) => comment.review === review) };
}

/** A route that does something to one review, and answers with that review. */
function reviewRoute(name: string, act: (call: Call, found: ReturnType<typeof reviewIn>) => void): Route {
  return route(name, "pull_requests", (call) => {
    const target = reviewIn(call);
    act(call, target);
    return ok(reviewJson(call.hub, target.pull, target.review));
  });
}

async function createReview(call: Call): Promise<Reply> {
  const { hub } = call;
  const pull = pullIn(call);
  const user = actor(call);
  const { commit_id, body, event, comments } = parse(NewReview, call.body);
  const changes = await changesAt(hub, pull, commit_id);
  const drafts = comments.map((comment) => ({ thread: newThread(hub, changes, comment), text: comment.body }));
  if (event) checkVerdict(pull, user, event, body !== "" || drafts.length > 0);
  const review = startReview(hub, pull, user, body, changes.head.sha);
  for (const { thread, text } of drafts) await addComment(hub, pull, review, thread, text);
  if (event) submitReview(hub, pull, review, event);
  return ok(reviewJson(hub, pull, review));
}

export const reviewRoutes = [
  route(`POST ${REVIEWS}`, "pull_requests", createReview),
  route(`GET ${REVIEWS}`, "pull_requests", (call) => {
    const pull = pullIn(call);
    const visible = pull.reviews.filter((review) => canSee(call.caller.account, review));
    return paged(call, visible, (review) => reviewJson(call.hub, pull, review));
  }),
  route(`GET ${REVIEWS}/{review_id}/comments`, "pull_requests", (call) =>
    paged(call, reviewIn(call).comments, (placed) => legacyReviewCommentJson(call.hub, placed)),
  ),
  reviewRoute(`GET ${REVIEWS}/{review_id}`, () => {}),
  reviewRoute(`PUT ${REVIEWS}/{review_id}`, (call, { pull, review }) => {
    const user = authorOr(call, review.user, "write");
    const changes = editPost(review, parse(z.object({ body: CommentBody }), call.body).body);
    if (changes) emitReview(call.hub, pull, review, "edited", user, changes);
  }),
  reviewRoute(`DELETE ${REVIEWS}/{review_id}`, (_, { pull, review, comments }) => {
    if (review.state !== "PENDING") throw unprocessable("Can not delete a non-pending pull request review");
    comments.forEach(removeComment);
    pull.reviews = pull.reviews.filter((other) => other !== review);
  }),
  reviewRoute(`POST ${REVIEWS}/{review_id}/events`, (call, { pull, review, comments }) => {
    const { event, body = review.body } = parse(Submission, call.body);
    if (review.state !== "PENDING") throw unprocessable("Can not submit a non-pending pull request review");
    checkVerdict(pull, review.user, event, body !== "" || comments.length > 0);
    review.body = body;
    submitReview(call.hub, pull, review, event);
  }),
  reviewRoute(`PUT ${REVIEWS}/{review_id}/dismissals`, (call, { pull, review }) => {
    const user = actor(call, "write");
    const { message } = parse(z.object({ message: CommentBody }), call.body);
    const { refuseDismissals } = call.hub.switches;
    if (refuseDismissals) throw new Refusal(refuseDismissals, "You are not allowed to dismiss reviews on this branch.");
    if (review.state !== "APPROVED" && review.state !== "CHANGES_REQUESTED") {
      throw unprocessable(`Can not dismiss a ${review.state.toLowerCase()} pull request review`);
    }
    dismissReview(call.hub, pull, review, user, message);
  }),
];
