import { type Hub, OWNER, type Pull, type Review, type ReviewComment, type Thread } from "../state.ts";
import { associationOf, teamJson, userJson } from "./accounts.ts";
import { postJson, topicJson } from "./issues.ts";
import { apiUrl, issueWebUrl, nodeId } from "./links.ts";
import { repositoryJson } from "./repository.ts";

/** A review comment, with all that it hangs from. */
export type PlacedComment = { pull: Pull; thread: Thread; comment: ReviewComment };

const hrefs = (links: Record<string, string>): object =>
  Object.fromEntries(Object.entries(links).map(([name, href]) => [name, { href }]));

/** The short form, used in lists and in review events. */
export function simplePullJson(hub: Hub, pull: Pull): object {
  const url = apiUrl(hub, `/pulls/${pull.number}`);
  const links = {
    self: url,
    html: issueWebUrl(hub, pull),
    issue: apiUrl(hub, `/issues/${pull.number}`),
    comments: apiUrl(hub, `/issues/${pull.number}/comments`),
    review_comments: `${url}/comments`,
    review_comment: apiUrl(hub, "/pulls/comments{/number}"),
    commits: `${url}/commits`,
    statuses: apiUrl(hub, `/statuses/${pull.changes.head.sha}`),
  };
  const owner = { user: userJson(hub, OWNER), repo: repositoryJson(hub) };
  const end = (ref: string, sha: string) => ({ label: `${OWNER.login}:${ref}`, ref, sha, ...owner });
  return {
    ...topicJson(hub, pull),
    url,
    id: pull.pullId,
    user: userJson(hub, pull.user),
    author_association: associationOf(pull.user),
    created_at: pull.createdAt,
    updated_at: pull.updatedAt,
    merged_at: pull.mergeCommit && pull.closed?.at,
    merge_commit_sha: pull.mergeCommit,
    draft: pull.draft,
    auto_merge: null,
    head: end(pull.headRef, pull.changes.head.sha),
    base: end(pull.baseRef, pull.baseSha),
    requested_reviewers: pull.requestedUsers.map((user) => userJson(hub, user)),
    requested_teams: pull.requestedTeams.map((slug) => teamJson(hub, slug)),
    diff_url: `${links.html}.diff`,
    patch_url: `${links.html}.patch`,
    issue_url: links.issue,
    commits_url: links.commits,
    review_comments_url: links.review_comments,
    review_comment_url: links.review_comment,
    statuses_url: links.statuses,
    _links: hrefs(links),
  };
}

export type MergeState = "unknown" | "dirty" | "behind" | "unstable" | "clean";

/** GitHub works out `mergeable` on request, so it is null everywhere but in a GET of the pull request. */
export function pullJson(hub: Hub, pull: Pull, mergeState: MergeState = "unknown"): object {
  const { commits, diff } = pull.changes;
  return {
    ...simplePullJson(hub, pull),
    merged: pull.mergeCommit !== null,
    merged_by: pull.mergeCommit && pull.closed && userJson(hub, pull.closed.by),
    mergeable: mergeState === "unknown" ? null : mergeState !== "dirty",
    mergeable_state: mergeState,
    maintainer_can_modify: false,
    comments: pull.comments.length,
    review_comments: pull.threads.flatMap(({ comments }) => comments).filter(({ review }) => review.submittedAt).length,
    commits: commits.length,
    additions: diff.files.reduce((sum, file) => sum + file.additions, 0),
    deletions: diff.files.reduce((sum, file) => sum + file.deletions, 0),
    changed_files: diff.files.length,
  };
}

export function reviewJson(hub: Hub, pull: Pull, review: Review): object {
  const html = issueWebUrl(hub, pull, `#pullrequestreview-${review.id}`);
  const pullUrl = apiUrl(hub, `/pulls/${pull.number}`);
  return {
    id: review.id,
    node_id: nodeId("PullRequestReview", review.id),
    user: userJson(hub, review.user),
    body: review.body,
    state: review.state,
    commit_id: review.commit,
    submitted_at: review.submittedAt ?? undefined,
    author_association: associationOf(review.user),
    html_url: html,
    pull_request_url: pullUrl,
    _links: hrefs({ html, pull_request: pullUrl }),
  };
}

/** The form without line fields, which is all that a review's own list of comments gives. */
export function legacyReviewCommentJson(hub: Hub, { pull, thread, comment }: PlacedComment): object {
  const url = apiUrl(hub, `/pulls/comments/${comment.id}`);
  const html = issueWebUrl(hub, pull, `#discussion_r${comment.id}`);
  const pullUrl = apiUrl(hub, `/pulls/${pull.number}`);
  const [first] = thread.comments;
  return {
    ...postJson(hub, comment, url),
    node_id: nodeId("PullRequestReviewComment", comment.id),
    pull_request_review_id: comment.review.id,
    in_reply_to_id: first === comment ? undefined : first?.id,
    path: thread.path,
    diff_hunk: thread.diffHunk,
    position: thread.current?.position ?? null,
    original_position: thread.original.position,
    commit_id: thread.commit,
    original_commit_id: thread.original.changes.head.sha,
    html_url: html,
    pull_request_url: pullUrl,
    _links: hrefs({ self: url, html, pull_request: pullUrl }),
  };
}

export function reviewCommentJson(hub: Hub, placed: PlacedComment): object {
  const { current, original, side, startSide, subject } = placed.thread;
  return {
    ...legacyReviewCommentJson(hub, placed),
    line: current?.line ?? null,
    start_line: current?.startLine ?? null,
    original_line: original.line,
    original_start_line: original.startLine,
    side,
    start_side: startSide,
    subject_type: subject,
  };
}
