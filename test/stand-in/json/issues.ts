import { type Hub, type Issue, type IssueEvent, isPull, type Label, type Post, type Reaction } from "../state.ts";
import { associationOf, userJson, viaAppJson } from "./accounts.ts";
import { apiUrl, issueWebUrl, nodeId } from "./links.ts";

export const REACTIONS = ["+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes"] as const;

export function labelJson(hub: Hub, label: Label): object {
  const url = apiUrl(hub, `/labels/${encodeURIComponent(label.name)}`);
  return { ...label, node_id: nodeId("Label", label.id), url, default: false, archived_at: null, archived_by: null };
}

/** The fields that issues and all kinds of comment share. */
export function postJson(hub: Hub, post: Post, url: string): object {
  const count = (content: string) => post.reactions.filter((reaction) => reaction.content === content).length;
  return {
    url,
    id: post.id,
    user: userJson(hub, post.user),
    body: post.body,
    created_at: post.createdAt,
    updated_at: post.updatedAt,
    author_association: associationOf(post.user),
    reactions: {
      url: `${url}/reactions`,
      total_count: post.reactions.length,
      ...Object.fromEntries(REACTIONS.map((content) => [content, count(content)])),
    },
  };
}

/** The fields that read the same on an issue and on a pull request. */
export function topicJson(hub: Hub, issue: Issue): object {
  return {
    node_id: isPull(issue) ? nodeId("PullRequest", issue.pullId) : nodeId("Issue", issue.id),
    html_url: issueWebUrl(hub, issue),
    comments_url: apiUrl(hub, `/issues/${issue.number}/comments`),
    number: issue.number,
    title: issue.title,
    body: issue.body || null,
    state: issue.closed ? "closed" : "open",
    closed_at: issue.closed?.at ?? null,
    labels: issue.labels.map((label) => labelJson(hub, label)),
    ...{ locked: false, active_lock_reason: null, assignee: null, assignees: [], milestone: null },
  };
}

export function issueJson(hub: Hub, issue: Issue): object {
  const url = apiUrl(hub, `/issues/${issue.number}`);
  const html = issueWebUrl(hub, issue);
  return {
    ...postJson(hub, issue, url),
    ...topicJson(hub, issue),
    repository_url: apiUrl(hub),
    labels_url: `${url}/labels{/name}`,
    events_url: `${url}/events`,
    comments: issue.comments.length,
    state_reason: issue.stateReason,
    closed_by: issue.closed && userJson(hub, issue.closed.by),
    ...(isPull(issue) && {
      draft: issue.draft,
      pull_request: {
        url: apiUrl(hub, `/pulls/${issue.number}`),
        html_url: html,
        diff_url: `${html}.diff`,
        patch_url: `${html}.patch`,
        merged_at: issue.mergeCommit && issue.closed?.at,
      },
    }),
  };
}

export function commentJson(hub: Hub, issue: Issue, comment: Post): object {
  return {
    ...postJson(hub, comment, apiUrl(hub, `/issues/comments/${comment.id}`)),
    node_id: nodeId("IssueComment", comment.id),
    html_url: issueWebUrl(hub, issue, `#issuecomment-${comment.id}`),
    issue_url: apiUrl(hub, `/issues/${issue.number}`),
    performed_via_github_app: viaAppJson(hub, comment.user),
  };
}

export function reactionJson(hub: Hub, { id, user, content, createdAt }: Reaction): object {
  return { id, node_id: nodeId("Reaction", id), user: userJson(hub, user), content, created_at: createdAt };
}

export function issueEventJson(hub: Hub, { id, event, actor, createdAt, details }: IssueEvent): object {
  return {
    id,
    node_id: nodeId("IssueEvent", id),
    url: apiUrl(hub, `/issues/events/${id}`),
    actor: userJson(hub, actor),
    event,
    commit_id: null,
    commit_url: null,
    created_at: createdAt,
    performed_via_github_app: viaAppJson(hub, actor),
    ...details,
  };
}
