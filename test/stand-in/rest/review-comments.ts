import { z } from "zod";
import { CommentBody, editPost } from "../actions/posts.ts";
import { changesAt } from "../actions/pulls.ts";
import {
  addComment,
  emitReviewComment,
  removeComment,
  reviewCommentsOf,
  startReview,
  submitReview,
} from "../actions/reviews.ts";
import { Anchor, newThread } from "../actions/threads.ts";
import { arranged, paged } from "../http/paging.ts";
import { found, invalid, parse, Refusal } from "../http/refusal.ts";
import { actor, authorOr, type Call, created, NO_CONTENT, ok, REPO, type Reply, route } from "../http/route.ts";
import { reviewCommentJson } from "../json/pulls.ts";
import { type Pull, pullsOf, type Thread } from "../state.ts";
import { pullIn, reviewCommentIn } from "./lookup.ts";

const RESOURCE = "PullRequestReviewComment";
const Comment = z.object({ body: CommentBody, in_reply_to: z.int().optional() });

/** A comment outside a review still makes one: bodiless, and submitted at once. */
async function commentAlone(call: Call, pull: Pull, thread: Thread, commit: string): Promise<Reply> {
  const { hub } = call;
  const { body } = parse(Comment, call.body);
  const review = startReview(hub, pull, actor(call), "", commit);
  const placed = await addComment(hub, pull, review, thread, body);
  submitReview(hub, pull, review, "COMMENT");
  return created(reviewCommentJson(hub, placed));
}

function reply(call: Call, to: number): Promise<Reply> {
  const pull = pullIn(call);
  const parent = reviewCommentsOf(pull, call.caller.account).find(({ comment }) => comment.id === to);
  const { thread, comment } = found(parent, "Parent comment not found");
  if (thread.comments[0] !== comment) throw invalid(RESOURCE, "Replies to replies are not supported", "in_reply_to");
  return commentAlone(call, pull, thread, pull.changes.head.sha);
}

async function createComment(call: Call): Promise<Reply> {
  const { in_reply_to } = parse(Comment, call.body);
  if (in_reply_to !== undefined) return reply(call, in_reply_to);
  const pull = pullIn(call);
  const anchor = parse(Anchor.extend({ commit_id: z.string() }), call.body);
  const changes = await changesAt(call.hub, pull, anchor.commit_id);
  return commentAlone(call, pull, newThread(call.hub, changes, anchor), changes.head.sha);
}

/** These routes list their errors as objects, where the review routes give strings. */
function withDetailedErrors(handle: (call: Call) => Promise<Reply>): (call: Call) => Promise<Reply> {
  return (call) =>
    handle(call).catch((error) => {
      const detail = error instanceof Refusal && error.errors?.[0];
      throw typeof detail === "string" ? invalid(RESOURCE, detail) : error;
    });
}

function list(call: Call, pulls: Pull[]): Reply {
  const all = pulls.flatMap((pull) => reviewCommentsOf(pull, undefined));
  const dated = all.map((placed) => ({ ...placed, updatedAt: placed.comment.updatedAt }));
  return paged(call, arranged(call, dated, "asc"), (placed) => reviewCommentJson(call.hub, placed));
}

export const reviewCommentRoutes = [
  route(`GET ${REPO}/pulls/comments`, "pull_requests", (call) => list(call, pullsOf(call.hub))),
  route(`GET ${REPO}/pulls/{pull_number}/comments`, "pull_requests", (call) => list(call, [pullIn(call)])),
  route(`POST ${REPO}/pulls/{pull_number}/comments`, "pull_requests", withDetailedErrors(createComment)),
  route(
    `POST ${REPO}/pulls/{pull_number}/comments/{comment_id}/replies`,
    "pull_requests",
    withDetailedErrors((call) => reply(call, Number(call.param("comment_id")))),
  ),
  route(`GET ${REPO}/pulls/comments/{comment_id}`, "pull_requests", (call) =>
    ok(reviewCommentJson(call.hub, reviewCommentIn(call))),
  ),
  route(`PATCH ${REPO}/pulls/comments/{comment_id}`, "pull_requests", (call) => {
    const placed = reviewCommentIn(call);
    const user = authorOr(call, placed.comment.user, "write");
    const changes = editPost(placed.comment, parse(Comment, call.body).body);
    if (changes) emitReviewComment(call.hub, placed, "edited", user, changes);
    return ok(reviewCommentJson(call.hub, placed));
  }),
  route(`DELETE ${REPO}/pulls/comments/{comment_id}`, "pull_requests", (call) => {
    const placed = reviewCommentIn(call);
    emitReviewComment(call.hub, placed, "deleted", authorOr(call, placed.comment.user, "write"));
    removeComment(placed);
    return NO_CONTENT;
  }),
];
