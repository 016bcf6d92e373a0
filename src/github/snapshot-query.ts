import { z } from "zod";
import { settingsPath } from "../config/settings.ts";
import { forcePushesField, forcePushesSchema } from "./repository.ts";

const written = "fullDatabaseId url body lastEditedAt author { __typename login }";

function connection(name: string, fields: string, after = ""): string {
  return `${name}(first: 100${after}) { nodes { ${fields} } pageInfo { hasNextPage endCursor } }`;
}

const commentFields = `${written} createdAt`;
const reviewFields = `${written} submittedAt state commit { oid }`;
const threadCommentFields = `${commentFields} diffHunk pullRequestReview { fullDatabaseId state }`;
const threadFields = `id path isResolved isOutdated subjectType diffSide originalLine originalStartLine
  ${connection("comments", threadCommentFields)}`;

/** Everything about an issue that can change, in one request. */
export const snapshotQuery = `query Snapshot(
  $owner: String!, $repo: String!, $issue: Int!, $branch: String!, $hasBranch: Boolean!, $pull: Int!, $hasPull: Boolean!
) {
  repository(owner: $owner, name: $repo) {
    id url
    defaultBranchRef { name target { oid } }
    settings: object(expression: "HEAD:${settingsPath}") { oid }
    ref(qualifiedName: $branch) @include(if: $hasBranch) {
      name target { oid }
      associatedPullRequests(first: 1) @skip(if: $hasPull) { totalCount }
    }
    issue(number: $issue) {
      id state title body author { __typename login }
      labels(first: 100) { nodes { name } }
      ${connection("comments", commentFields)}
    }
    pullRequest(number: $pull) @include(if: $hasPull) {
      id number state isDraft title body
      baseRef { name target { oid } }
      ${forcePushesField}
      ${connection("comments", commentFields)}
      ${connection("reviews", reviewFields)}
      ${connection("reviewThreads", threadFields)}
    }
  }
}`;

const linkedFields = `title body lastEditedAt author { __typename login } comments(first: 100) { nodes { ${commentFields} } }`;

export const linkedQuery = `query Linked($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) {
    linked: issueOrPullRequest(number: $number) { ... on Issue { ${linkedFields} } ... on PullRequest { ${linkedFields} } }
  }
}`;

/** A list that may go on: `nodes` is its first page, and `restQuery` asks for the others by the id of the list's owner. */
export type Paged<Item> = {
  nodes: Item[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
  restQuery: string;
  restSchema: z.ZodType<{ node: { page: { nodes: Item[] } } }>;
};

function paged<Item>(owner: string, name: string, fields: string, item: z.ZodType<Item>): z.ZodType<Paged<Item>> {
  const page = z.object({ nodes: z.array(item) });
  const restQuery = `query Page($id: ID!, $cursor: String) {
    node(id: $id) { ... on ${owner} { page: ${connection(name, fields, ", after: $cursor")} } }
  }`;
  const restSchema = z.object({ node: z.object({ page }) });
  return page
    .extend({ pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }) })
    .transform((first) => ({ ...first, restQuery, restSchema }));
}

const id = z.coerce.number();
const author = z.object({ __typename: z.string(), login: z.string() }).nullable();
const namedCommit = z.object({ name: z.string(), target: z.object({ oid: z.string() }) });
const ref = namedCommit.nullish();
const writtenSchema = z.object({
  fullDatabaseId: id,
  url: z.string(),
  body: z.string(),
  lastEditedAt: z.string().nullable(),
  author,
});

export const commentSchema = writtenSchema.extend({ createdAt: z.string() });

export const reviewSchema = writtenSchema.extend({
  submittedAt: z.string().nullable(),
  state: z.enum(["APPROVED", "CHANGES_REQUESTED", "COMMENTED", "DISMISSED", "PENDING"]),
  commit: z.object({ oid: z.string() }).nullable(),
});

const threadCommentSchema = commentSchema.extend({
  diffHunk: z.string(),
  pullRequestReview: z.object({ fullDatabaseId: id, state: z.string() }).nullable(),
});

export const threadSchema = z.object({
  id: z.string(),
  path: z.string(),
  isResolved: z.boolean(),
  isOutdated: z.boolean(),
  subjectType: z.enum(["LINE", "FILE"]),
  diffSide: z.enum(["LEFT", "RIGHT"]),
  originalLine: z.number().nullable(),
  originalStartLine: z.number().nullable(),
  comments: paged("PullRequestReviewThread", "comments", threadCommentFields, threadCommentSchema),
});

export const issueSchema = z.object({
  id: z.string(),
  state: z.enum(["OPEN", "CLOSED"]),
  title: z.string(),
  body: z.string(),
  author,
  labels: z.object({ nodes: z.array(z.object({ name: z.string() })) }),
  comments: paged("Issue", "comments", commentFields, commentSchema),
});

export const pullSchema = z.object({
  id: z.string(),
  number: z.number(),
  state: z.enum(["OPEN", "CLOSED", "MERGED"]),
  isDraft: z.boolean(),
  title: z.string(),
  body: z.string(),
  baseRef: ref,
  forcePushes: forcePushesSchema,
  comments: paged("PullRequest", "comments", commentFields, commentSchema),
  reviews: paged("PullRequest", "reviews", reviewFields, reviewSchema),
  reviewThreads: paged("PullRequest", "reviewThreads", threadFields, threadSchema),
});

const linked = writtenSchema
  .pick({ body: true, lastEditedAt: true, author: true })
  .extend({ title: z.string(), comments: z.object({ nodes: commentSchema.array() }) });

export const linkedSchema = z.object({ repository: z.object({ linked: linked.nullable() }) });

export const snapshotSchema = z.object({
  repository: z.object({
    id: z.string(),
    url: z.string(),
    defaultBranchRef: ref,
    settings: z.object({ oid: z.string() }).nullable(),
    ref: namedCommit.extend({ associatedPullRequests: z.object({ totalCount: z.number() }).optional() }).nullish(),
    issue: issueSchema.nullable(),
    pullRequest: pullSchema.nullish(),
  }),
});
