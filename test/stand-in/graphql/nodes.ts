import { resolveCommit } from "../actions/commits.ts";
import { mergeStateOf } from "../actions/pulls.ts";
import { reviewCommentsOf } from "../actions/reviews.ts";
import { FOLDER, findEntry } from "../git/trees.ts";
import { type Caller, grants } from "../http/auth.ts";
import { associationOf } from "../json/accounts.ts";
import { issueWebUrl, nodeId, webUrl } from "../json/links.ts";
import {
  type Account,
  appOf,
  canSee,
  fullName,
  type Hub,
  type Issue,
  isPull,
  type Post,
  type Pull,
  pullsOf,
  REPOSITORY,
  type Review,
  type ReviewComment,
  type Scope,
  type Thread,
} from "../state.ts";
import { connection, filtered } from "./connection.ts";
import { resolved, TypedError } from "./errors.ts";

/** The state as one caller sees it. */
export type View = { hub: Hub; caller: Caller };

export function demand({ caller }: View, scope: Scope, level: "read" | "write"): void {
  if (caller.kind === "installation" && !grants(caller.permissions, scope, level)) {
    throw new TypedError("FORBIDDEN", "Resource not accessible by integration");
  }
}

function identity(type: string, id: number): object {
  return { __typename: type, id: nodeId(type, id), databaseId: id, fullDatabaseId: String(id) };
}

/** As an author, an App lacks the `[bot]` that it has in REST. */
export function actorNode(account: Account): object {
  return { ...identity(account.type, account.id), login: account.type === "Bot" ? appOf(account).slug : account.login };
}

function commitNode(sha: string): object {
  return { __typename: "Commit", id: nodeId("Commit", sha), oid: sha, abbreviatedOid: sha.slice(0, 7) };
}

function refNode(view: View, name: string): object | null {
  const { hub } = view;
  const ref = [name, `refs/heads/${name}`, `refs/tags/${name}`].find((candidate) => hub.refs.has(candidate));
  const sha = ref && hub.refs.get(ref);
  if (!ref || !sha) return null;
  const [prefix = ""] = /^refs\/[^/]+\//.exec(ref) ?? [];
  const pulls = () => pullsOf(hub).filter(({ headRef }) => `refs/heads/${headRef}` === ref);
  const associatedPullRequests = filtered(() => connection(pulls(), (pull) => issueNode(view, pull)));
  return {
    id: nodeId("Ref", ref),
    prefix,
    name: ref.slice(prefix.length),
    target: commitNode(sha),
    associatedPullRequests,
  };
}

/** Of the expressions that git knows, only `<ref>:<path>`. */
async function objectNode({ hub }: View, expression: string): Promise<object | null> {
  const [ref = "", path = ""] = expression.split(/:(.*)/);
  const commit = await resolveCommit(hub, ref === "HEAD" ? hub.defaultBranch : ref);
  const entry = commit && (await findEntry(hub.objects, commit.tree, path));
  return entry ? { __typename: entry.mode === FOLDER ? "Tree" : "Blob", oid: entry.sha } : null;
}

function postFields({ caller }: View, post: Post): object {
  return {
    body: post.body,
    author: actorNode(post.user),
    authorAssociation: associationOf(post.user),
    createdAt: post.createdAt,
    publishedAt: post.createdAt,
    updatedAt: post.updatedAt,
    lastEditedAt: post.editedAt,
    viewerDidAuthor: post.user === caller.account,
  };
}

export function repositoryNode(view: View): object {
  const { hub } = view;
  const numbered = (issues: Issue[], number: number, kind: string) =>
    resolved(
      issues.find((issue) => issue.number === number),
      `${kind} with the number of ${number}`,
    );
  const plainIssues = hub.issues.filter((issue) => !isPull(issue) && !issue.gone);
  return {
    ...identity("Repository", REPOSITORY.id),
    name: hub.names[0],
    nameWithOwner: fullName(hub),
    url: webUrl(hub),
    isPrivate: hub.switches.isPrivate,
    defaultBranchRef: () => refNode(view, `refs/heads/${hub.defaultBranch}`),
    object: ({ expression }: { expression: string }) => objectNode(view, expression),
    ref: ({ qualifiedName }: { qualifiedName: string }) => refNode(view, qualifiedName),
    issue: ({ number }: { number: number }) => issueNode(view, numbered(plainIssues, number, "an Issue")),
    labels: connection(hub.labels, (label) => ({ ...label, ...identity("Label", label.id) })),
    issues: filtered(({ states, labels }: { states?: string[]; labels?: string[] }) =>
      connection(
        plainIssues
          .filter(({ closed }) => states?.includes(closed ? "CLOSED" : "OPEN") ?? true)
          .filter((issue) => labels?.some((name) => issue.labels.some((label) => label.name === name)) ?? true),
        (issue) => issueNode(view, issue),
      ),
    ),
    pullRequest: ({ number }: { number: number }) => issueNode(view, numbered(pullsOf(hub), number, "a PullRequest")),
    issueOrPullRequest: ({ number }: { number: number }) =>
      issueNode(view, numbered([...plainIssues, ...pullsOf(hub)], number, "an issue or pull request")),
  };
}

export function issueNode(view: View, issue: Issue): object {
  demand(view, isPull(issue) ? "pull_requests" : "issues", "read");
  return {
    ...identity("Issue", issue.id),
    ...postFields(view, issue),
    number: issue.number,
    title: issue.title,
    url: issueWebUrl(view.hub, issue),
    state: issue.closed ? "CLOSED" : "OPEN",
    closed: issue.closed !== null,
    closedAt: issue.closed?.at ?? null,
    labels: connection(issue.labels, (label) => ({ ...label, ...identity("Label", label.id) })),
    comments: connection(issue.comments, (comment) => commentNode(view, issue, comment)),
    timelineItems: timeline(issue),
    ...(isPull(issue) && pullFields(view, issue)),
  };
}

const TIMELINE_TYPES: Record<string, [event: string, type: string]> = {
  LABELED_EVENT: ["labeled", "LabeledEvent"],
  UNLABELED_EVENT: ["unlabeled", "UnlabeledEvent"],
  RENAMED_TITLE_EVENT: ["renamed", "RenamedTitleEvent"],
};

function timeline({ events }: Issue): unknown {
  return filtered(({ itemTypes = ["any type"] }: { itemTypes?: string[] }) => {
    const types = new Map(
      itemTypes.map((name) => {
        const known = TIMELINE_TYPES[name];
        if (!known) throw new Error(`The stand-in does not have timeline items of ${name}.`);
        return known;
      }),
    );
    return connection(
      events.filter(({ event }) => types.has(event)),
      ({ id, event, actor, createdAt, details }) => ({
        ...identity(types.get(event) ?? "", id),
        ...details,
        createdAt,
        actor: actorNode(actor),
      }),
    );
  });
}

function forcePushes(pull: Pull): unknown {
  return filtered(({ itemTypes = [] }: { itemTypes?: string[] }) => {
    if (itemTypes.join() !== "HEAD_REF_FORCE_PUSHED_EVENT") {
      throw new Error("The stand-in has only force-pushes in a pull request's timeline.");
    }
    return connection(pull.forcePushes, ({ id, before, after }) => ({
      ...identity("HeadRefForcePushedEvent", id),
      beforeCommit: { oid: before },
      afterCommit: { oid: after },
    }));
  });
}

const MERGEABLE: Record<string, string> = { unknown: "UNKNOWN", dirty: "CONFLICTING" };

function pullFields(view: View, pull: Pull): object {
  const reviews = pull.reviews.filter((review) => canSee(view.caller.account, review));
  const threads = pull.threads.filter((thread) => visibleComments(view, thread).length > 0);
  return {
    ...identity("PullRequest", pull.pullId),
    ...(pull.mergeCommit && { state: "MERGED" }),
    merged: pull.mergeCommit !== null,
    mergeable: async () => MERGEABLE[await mergeStateOf(view.hub, pull)] ?? "MERGEABLE",
    mergeStateStatus: async () => (await mergeStateOf(view.hub, pull)).toUpperCase(),
    isDraft: pull.draft,
    isCrossRepository: false,
    baseRefName: pull.baseRef,
    baseRefOid: pull.baseSha,
    baseRef: () => refNode(view, `refs/heads/${pull.baseRef}`),
    headRefName: pull.headRef,
    headRefOid: pull.changes.head.sha,
    headRef: () => refNode(view, `refs/heads/${pull.headRef}`),
    timelineItems: forcePushes(pull),
    reviews: filtered(({ states }: { states?: string[] }) =>
      connection(
        reviews.filter(({ state }) => states?.includes(state) ?? true),
        (review) => reviewNode(view, pull, review),
      ),
    ),
    reviewThreads: connection(threads, (thread) => threadNode(view, pull, thread)),
  };
}

export function commentNode(view: View, issue: Issue, comment: Post): object {
  const url = issueWebUrl(view.hub, issue, `#issuecomment-${comment.id}`);
  return { ...identity("IssueComment", comment.id), ...postFields(view, comment), url };
}

export function reviewNode(view: View, pull: Pull, review: Review): object {
  return {
    ...identity("PullRequestReview", review.id),
    ...postFields(view, review),
    url: issueWebUrl(view.hub, pull, `#pullrequestreview-${review.id}`),
    state: review.state,
    submittedAt: review.submittedAt,
    publishedAt: review.submittedAt,
    commit: commitNode(review.commit),
    comments: filtered(() =>
      connection(
        reviewCommentsOf(pull, view.caller.account)
          .filter(({ comment }) => comment.review === review)
          .map((placed) => ({ ...placed, id: placed.comment.id })),
        ({ thread, comment }) => reviewCommentNode(view, pull, thread, comment),
      ),
    ),
  };
}

export function visibleComments({ caller }: View, thread: Thread): ReviewComment[] {
  return thread.comments.filter(({ review }) => canSee(caller.account, review));
}

function placeFields({ path, subject, current, original }: Thread): object {
  return {
    path,
    subjectType: subject.toUpperCase(),
    line: current?.line ?? null,
    startLine: current?.startLine ?? null,
    originalLine: original.line,
    originalStartLine: original.startLine,
  };
}

export function threadNode(view: View, pull: Pull, thread: Thread): object {
  return {
    ...identity("PullRequestReviewThread", thread.id),
    ...placeFields(thread),
    isResolved: thread.resolvedBy !== null,
    isOutdated: thread.current === null,
    diffSide: thread.side,
    startDiffSide: thread.startSide,
    comments: connection(visibleComments(view, thread), (comment) => reviewCommentNode(view, pull, thread, comment)),
  };
}

export function reviewCommentNode(view: View, pull: Pull, thread: Thread, comment: ReviewComment): object {
  return {
    ...identity("PullRequestReviewComment", comment.id),
    ...postFields(view, comment),
    ...placeFields(thread),
    url: issueWebUrl(view.hub, pull, `#discussion_r${comment.id}`),
    publishedAt: comment.review.submittedAt,
    state: comment.review.state === "PENDING" ? "PENDING" : "SUBMITTED",
    outdated: thread.current === null,
    diffHunk: thread.diffHunk,
    commit: commitNode(thread.commit),
    originalCommit: commitNode(thread.original.changes.head.sha),
    pullRequestReview: () => reviewNode(view, pull, comment.review),
  };
}
