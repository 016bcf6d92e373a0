import { reviewCommentsOf } from "../actions/reviews.ts";
import { found, Refusal } from "../http/refusal.ts";
import type { Call } from "../http/route.ts";
import type { PlacedComment } from "../json/pulls.ts";
import { type Issue, type Post, type Pull, pullsOf, type Scope } from "../state.ts";

/** Either permission opens the routes that issues and pull requests share. */
export const ISSUES_OR_PULLS: Scope[] = ["issues", "pull_requests"];

export function issueIn({ hub, param }: Call): Issue {
  const issue = found(hub.issues[Number(param("issue_number")) - 1]);
  if (issue.gone === "deleted") throw new Refusal(410, "This issue was deleted");
  // As for a caller who cannot see the repository that it went to.
  return found(issue.gone ? undefined : issue);
}

export function pullIn({ hub, param }: Call): Pull {
  return found(pullsOf(hub).find(({ number }) => number === Number(param("pull_number"))));
}

export function commentIn({ hub, param }: Call): { issue: Issue; comment: Post } {
  const all = hub.issues
    .filter(({ gone }) => !gone)
    .flatMap((issue) => issue.comments.map((comment) => ({ issue, comment })));
  return found(all.find(({ comment }) => comment.id === Number(param("comment_id"))));
}

export function reviewCommentIn({ hub, caller, param }: Call): PlacedComment {
  const all = pullsOf(hub).flatMap((pull) => reviewCommentsOf(pull, caller.account));
  return found(all.find(({ comment }) => comment.id === Number(param("comment_id"))));
}

/** Applies the `state` parameter, which is `open` by default. */
export function inState<T extends Issue>({ query }: Call, issues: T[]): T[] {
  const state = query("state") ?? "open";
  return issues.filter(({ closed, gone }) => !gone && (state === "all" || state === (closed ? "closed" : "open")));
}
