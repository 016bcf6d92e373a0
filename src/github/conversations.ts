import { z } from "zod";
import type { Sha } from "../git/objects.ts";
import { GHOST } from "../run/issue.ts";
import type { Comment, Pull, Review, Snapshot, Thread } from "../run/snapshot.ts";
import type { Api } from "./connect.ts";
import { commitsBefore } from "./force-pushes.ts";
import * as query from "./snapshot-query.ts";

export async function readIssue(api: Api, issue: z.infer<typeof query.issueSchema> | null): Promise<Snapshot["issue"]> {
  if (!issue) return { title: "", body: "", author: GHOST, open: false, gone: true, labels: [], comments: [] };
  const comments = await allPages(api, { type: "Issue", id: issue.id }, issueComments, issue.comments);
  return {
    title: issue.title,
    body: issue.body,
    author: issue.author?.login ?? GHOST,
    open: issue.state === "OPEN",
    gone: false,
    labels: issue.labels.nodes.map(({ name }) => name),
    comments: comments.map((comment) => toComment(api, comment)),
  };
}

const pullStates = { OPEN: "open", CLOSED: "closed", MERGED: "merged" } as const;

export async function readPull(api: Api, pull: z.infer<typeof query.pullSchema>, base: Sha | undefined): Promise<Pull> {
  const parent = { type: "PullRequest", id: pull.id };
  const comments = await allPages(api, parent, issueComments, pull.comments);
  const threads = await allPages(api, parent, reviewThreads, pull.reviewThreads);
  return {
    number: pull.number,
    nodeId: pull.id,
    state: pullStates[pull.state],
    draft: pull.isDraft,
    title: pull.title,
    body: pull.body,
    beforeForcePushes: base ? await commitsBefore(api, pull.forcePushes, base) : [],
    comments: comments.map((comment) => toComment(api, comment)),
    reviews: (await allPages(api, parent, reviews, pull.reviews)).flatMap((review) => toReview(api, review) ?? []),
    threads: await Promise.all(threads.map((thread) => readThread(api, thread))),
  };
}

async function readThread(api: Api, thread: z.infer<typeof query.threadSchema>): Promise<Thread> {
  const { id, path, originalLine: to, originalStartLine: from } = thread;
  const comments = await allPages(api, { type: "PullRequestReviewThread", id }, threadComments, thread.comments);
  const side = thread.diffSide === "LEFT" ? "old" : "new";
  return {
    id,
    path,
    resolved: thread.isResolved,
    outdated: thread.isOutdated,
    lines: thread.subjectType === "FILE" || to === null ? null : { from: from ?? to, to, side },
    comments: comments.map((comment) => ({
      ...toComment(api, comment),
      reviewId: comment.pullRequestReview?.fullDatabaseId ?? null,
      hunk: comment.diffHunk,
    })),
  };
}

const reviewStates = {
  APPROVED: "approved",
  CHANGES_REQUESTED: "changes_requested",
  COMMENTED: "commented",
  DISMISSED: "dismissed",
} as const;

function toReview(api: Api, review: z.infer<typeof query.reviewSchema>): Review | null {
  if (review.state === "PENDING" || review.submittedAt === null) return null;
  const comment = toComment(api, { ...review, createdAt: review.submittedAt });
  return { ...comment, state: reviewStates[review.state], commit: review.commit?.oid ?? null };
}

function toComment({ app }: Api, comment: z.infer<typeof query.commentSchema>): Comment {
  const { fullDatabaseId: id, author, body, url, createdAt, lastEditedAt: editedAt } = comment;
  // In GraphQL a bot's login has no "[bot]", so a person could have the same one.
  const from = author?.__typename !== "Bot" ? "person" : author.login === app.slug ? "app" : "other-bot";
  return { id, by: author?.login ?? GHOST, from, body, url, createdAt, editedAt };
}

type Connection<Node> = { name: string; fields: string; schema: z.ZodType<Node> };

const issueComments = { name: "comments", fields: query.commentFields, schema: query.commentSchema };
const reviews = { name: "reviews", fields: query.reviewFields, schema: query.reviewSchema };
const reviewThreads = { name: "reviewThreads", fields: query.threadFields, schema: query.threadSchema };
const threadComments = { name: "comments", fields: query.threadCommentFields, schema: query.threadCommentSchema };

async function allPages<Node>(
  { octokit }: Api,
  parent: { type: string; id: string },
  { name, fields, schema }: Connection<Node>,
  first: query.Page<Node>,
): Promise<Node[]> {
  const nodes = [...first.nodes];
  for (let { pageInfo } = first; pageInfo.hasNextPage; ) {
    const selection = `... on ${parent.type} { page: ${query.connection(name, fields, ", after: $after")} }`;
    const reply = await octokit.graphql(`query Page($id: ID!, $after: String) { node(id: $id) { ${selection} } }`, {
      id: parent.id,
      after: pageInfo.endCursor,
    });
    const { page } = z.object({ node: z.object({ page: query.pageOf(schema) }) }).parse(reply).node;
    nodes.push(...page.nodes);
    pageInfo = page.pageInfo;
  }
  return nodes;
}
