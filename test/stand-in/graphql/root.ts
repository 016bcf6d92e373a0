import { setDraft } from "../actions/pulls.ts";
import { isTheRepository } from "../http/route.ts";
import { nodeId } from "../json/links.ts";
import { type Account, canSee, hasRole, isPull, type Pull, pullsOf, REPOSITORY } from "../state.ts";
import { globalId, resolved, TypedError } from "./errors.ts";
import {
  actorNode,
  commentNode,
  demand,
  issueNode,
  repositoryNode,
  reviewCommentNode,
  reviewNode,
  threadNode,
  type View,
  visibleComments,
} from "./nodes.ts";
import { reviewMutations } from "./reviews.ts";
import { type UpdateRefsInput, updateRefs } from "./update-refs.ts";

type Input<Key extends string> = { input: Record<Key, string> & { clientMutationId?: string } };

/** Every node that the caller can see, by type and id, unbuilt. */
function* allNodes(view: View): Generator<[type: string, id: number, build: () => object]> {
  yield ["Repository", REPOSITORY.id, () => repositoryNode(view)];
  for (const issue of view.hub.issues) {
    if (issue.gone) continue;
    if (!isPull(issue)) yield ["Issue", issue.id, () => issueNode(view, issue)];
    for (const comment of issue.comments) yield ["IssueComment", comment.id, () => commentNode(view, issue, comment)];
  }
  for (const pull of pullsOf(view.hub)) {
    yield ["PullRequest", pull.pullId, () => issueNode(view, pull)];
    for (const review of pull.reviews) {
      if (canSee(view.caller.account, review))
        yield ["PullRequestReview", review.id, () => reviewNode(view, pull, review)];
    }
    for (const thread of pull.threads) {
      const comments = visibleComments(view, thread);
      if (comments.length > 0) yield ["PullRequestReviewThread", thread.id, () => threadNode(view, pull, thread)];
      for (const comment of comments) {
        yield ["PullRequestReviewComment", comment.id, () => reviewCommentNode(view, pull, thread, comment)];
      }
    }
  }
}

function findNode(view: View, wanted: string): object {
  const node = [...allNodes(view)].find(([type, id]) => nodeId(type, id) === wanted);
  return resolved(node, globalId(wanted))[2]();
}

/** These mutations need write access to contents as well as to pull requests. */
function admit(view: View, viewer: Account, pull: Pull): void {
  demand(view, "pull_requests", "write");
  demand(view, "contents", "write");
  if (viewer !== pull.user && !hasRole(viewer, "write")) {
    throw new TypedError("FORBIDDEN", `${viewer.login} does not have the correct permissions to do this`);
  }
}

export function rootValue(view: View, viewer: Account): object {
  const { hub } = view;

  const resolving =
    (resolvedBy: Account | null) =>
    ({ input: { threadId, clientMutationId } }: Input<"threadId">) => {
      const all = pullsOf(hub).flatMap((pull) => pull.threads.map((thread) => ({ pull, thread })));
      const match = all.find(({ thread }) => nodeId("PullRequestReviewThread", thread.id) === threadId);
      const { pull, thread } = resolved(match, globalId(threadId));
      admit(view, viewer, pull);
      thread.resolvedBy = resolvedBy;
      return { clientMutationId, thread: threadNode(view, pull, thread) };
    };

  const drafting =
    (draft: boolean) =>
    ({ input: { pullRequestId, clientMutationId } }: Input<"pullRequestId">) => {
      const match = pullsOf(hub).find(({ pullId }) => nodeId("PullRequest", pullId) === pullRequestId);
      const pull = resolved(match, globalId(pullRequestId));
      admit(view, viewer, pull);
      if (pull.closed) throw new TypedError("UNPROCESSABLE", "The pull request is closed.");
      if (draft && hub.switches.refuseDrafts) {
        throw new TypedError("UNPROCESSABLE", "Draft pull requests are not supported in this repository.");
      }
      setDraft(hub, pull, viewer, draft);
      return { clientMutationId, pullRequest: issueNode(view, pull) };
    };

  return {
    viewer: { ...actorNode(viewer), login: viewer.login },
    node: ({ id }: { id: string }) => findNode(view, id),
    repository: ({ owner, name }: { owner: string; name: string }) =>
      resolved(
        isTheRepository(hub, owner, name) ? repositoryNode(view) : undefined,
        `a Repository with the name '${owner}/${name}'`,
      ),
    updateRefs: ({ input }: { input: UpdateRefsInput }) => updateRefs(view, viewer, input),
    ...reviewMutations(view, viewer),
    resolveReviewThread: resolving(viewer),
    unresolveReviewThread: resolving(null),
    markPullRequestReadyForReview: drafting(false),
    convertPullRequestToDraft: drafting(true),
  };
}
