import { z } from "zod";
import { CommentBody, editPost, newPost, touch } from "../actions/posts.ts";
import { arranged, paged } from "../http/paging.ts";
import { parse } from "../http/refusal.ts";
import { actor, authorOr, type Call, created, NO_CONTENT, ok, REPO, type Reply, route } from "../http/route.ts";
import { renderedJson } from "../json/html.ts";
import { commentJson, issueJson } from "../json/issues.ts";
import type { Issue, Post } from "../state.ts";
import { emit } from "../webhooks/events.ts";
import { commentIn, ISSUES_OR_PULLS, issueIn } from "./lookup.ts";

const Comment = z.object({ body: CommentBody });

function announce(
  call: Call,
  action: "created" | "edited" | "deleted",
  issue: Issue,
  comment: Post,
  changes?: object,
): void {
  const { hub } = call;
  touch(issue);
  const fields = { issue: issueJson(hub, issue), comment: commentJson(hub, issue, comment), changes };
  emit(hub, `issue_comment.${action}`, actor(call), fields);
}

function list(call: Call, issues: Issue[]): Reply {
  const all = issues.flatMap((issue) => issue.comments.map((comment) => ({ ...comment, issue })));
  all.sort((a, b) => a.id - b.id);
  return paged(call, arranged(call, all, "asc"), (comment) => ({
    ...commentJson(call.hub, comment.issue, comment),
    ...renderedJson(call, comment),
  }));
}

export const commentRoutes = [
  route(`GET ${REPO}/issues/comments`, ISSUES_OR_PULLS, (call) => list(call, call.hub.issues)),
  route(`GET ${REPO}/issues/{issue_number}/comments`, ISSUES_OR_PULLS, (call) => list(call, [issueIn(call)])),
  route(`POST ${REPO}/issues/{issue_number}/comments`, ISSUES_OR_PULLS, (call) => {
    const issue = issueIn(call);
    const comment = newPost(call.hub, actor(call), parse(Comment, call.body).body);
    issue.comments.push(comment);
    announce(call, "created", issue, comment);
    return created(commentJson(call.hub, issue, comment));
  }),
  route(`GET ${REPO}/issues/comments/{comment_id}`, ISSUES_OR_PULLS, (call) => {
    const { issue, comment } = commentIn(call);
    return ok({ ...commentJson(call.hub, issue, comment), ...renderedJson(call, comment) });
  }),
  route(`PATCH ${REPO}/issues/comments/{comment_id}`, ISSUES_OR_PULLS, (call) => {
    const { issue, comment } = commentIn(call);
    authorOr(call, comment.user, "write");
    const changes = editPost(comment, parse(Comment, call.body).body);
    if (changes) announce(call, "edited", issue, comment, changes);
    return ok(commentJson(call.hub, issue, comment));
  }),
  route(`DELETE ${REPO}/issues/comments/{comment_id}`, ISSUES_OR_PULLS, (call) => {
    const { issue, comment } = commentIn(call);
    authorOr(call, comment.user, "write");
    issue.comments = issue.comments.filter((other) => other !== comment);
    announce(call, "deleted", issue, comment);
    return NO_CONTENT;
  }),
];
