import { z } from "zod";
import { defaultSettings } from "../config/repository-settings.ts";
import type { Settings } from "../config/settings.ts";
import { NoAccess } from "../engine/ports.ts";
import type { Sha } from "../git/objects.ts";
import type { Intent } from "../run/intent.ts";
import { GHOST } from "../run/issue.ts";
import type { LinkedNow } from "../run/links.ts";
import type { Comment, Pull, Review, Snapshot, Thread } from "../run/snapshot.ts";
import type { Api } from "./client.ts";
import { commitsBefore, readBranch, readSettings } from "./repository.ts";
import * as query from "./snapshot-query.ts";

/** A missing issue comes as an error, with the rest of the answer beside it. */
const partialAnswer = z.object({
  errors: z.array(z.object({ type: z.literal("NOT_FOUND") })),
  data: z.object({ repository: z.looseObject({}).nullable() }),
});

function withoutMissingIssue(error: unknown): unknown {
  const partial = partialAnswer.safeParse(error).data?.data;
  if (partial?.repository === null) throw new NoAccess("The repository is deleted, or hidden from the app.");
  return partial ?? Promise.reject(error);
}

/** One query for what can change. What depends only on a commit, such as the plan, is read once for each commit. */
export async function readSnapshot(
  api: Api,
  issue: number,
  run: Pick<Intent, "branch" | "pull" | "planPath"> | null,
  expectedHead: Sha | null = null,
): Promise<Omit<Snapshot, "otherPlans">> {
  const ofBranch = { branch: `refs/heads/${run?.branch ?? ""}`, hasBranch: run !== null };
  const ofPull = { pull: run?.pull ?? 0, hasPull: typeof run?.pull === "number" };
  const variables = { ...api.at, issue, ...ofBranch, ...ofPull };
  const seen = await lastSeenOf(api);
  const [answer] = await Promise.all([
    api.octokit.graphql(query.snapshotQuery, variables).catch(withoutMissingIssue),
    // Its answers are remembered, so if the guess is right they cost no further wait.
    run && expectedHead && seen.base && readBranch(api, expectedHead, seen.base, run.planPath).catch(() => null),
  ]);
  const { id, url, defaultBranchRef, ref, pullRequest, ...repository } = query.snapshotSchema.parse(answer).repository;
  await api.remember("addresses", async () => ({ cloneUrl: `${url}.git`, nodeId: id }));

  const toBranch = (found: typeof defaultBranchRef): Snapshot["defaultBranch"] =>
    found ? { name: found.name, head: found.target.oid } : null;
  const defaultBranch = toBranch(defaultBranchRef);
  const base = toBranch(pullRequest?.baseRef) ?? defaultBranch;
  const [settingsFile, issueNow, branch, pull] = await Promise.all([
    readSettings(api, (repository.settings && defaultBranch?.head) ?? null),
    readIssue(api, repository.issue),
    run && ref && base ? readBranch(api, ref.target.oid, base, run.planPath) : null,
    pullRequest ? readPull(api, pullRequest, base?.head) : null,
  ]);
  Object.assign(seen, { base, settings: settingsFile.settings });
  const pulls = ref?.associatedPullRequests;
  const withPulls = branch && pulls ? { ...branch, hasPulls: pulls.totalCount > 0 } : branch;
  return {
    repositoryUrl: url,
    appName: api.app.slug,
    defaultBranch,
    settingsFile,
    issue: issueNow,
    branch: withPulls,
    pull,
  };
}

/** What the repository's latest snapshot showed. It only serves to guess which reads will be needed. */
export function lastSeenOf(api: Api): Promise<{ base: Snapshot["defaultBranch"]; settings: Settings }> {
  return api.remember("last-seen", async () => ({ base: null, settings: defaultSettings }));
}

export async function readLinked(api: Api, number: number): Promise<LinkedNow | null> {
  const answer = await api.octokit.graphql(query.linkedQuery, { ...api.at, number }).catch(withoutMissingIssue);
  const { linked } = query.linkedSchema.parse(answer).repository;
  if (!linked) return null;
  const { title, body, author, lastEditedAt: editedAt } = linked;
  const comments = linked.comments.nodes.map((comment) => toComment(api, comment));
  return { number, title, body, author: author?.login ?? GHOST, editedAt, comments };
}

async function readIssue(api: Api, issue: z.infer<typeof query.issueSchema> | null): Promise<Snapshot["issue"]> {
  if (!issue) return { title: "", body: "", author: GHOST, open: false, gone: true, labels: [], comments: [] };
  const comments = await allPages(api, issue.id, issue.comments);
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

const lowerCase = <T extends string>(state: T): Lowercase<T> => state.toLowerCase() as Lowercase<T>;

async function readPull(api: Api, pull: z.infer<typeof query.pullSchema>, base: Sha | undefined): Promise<Pull> {
  const comments = await allPages(api, pull.id, pull.comments);
  const threads = await allPages(api, pull.id, pull.reviewThreads);
  return {
    number: pull.number,
    nodeId: pull.id,
    state: lowerCase(pull.state),
    draft: pull.isDraft,
    title: pull.title,
    body: pull.body,
    beforeForcePushes: base ? await commitsBefore(api, pull.forcePushes, base) : [],
    comments: comments.map((comment) => toComment(api, comment)),
    reviews: (await allPages(api, pull.id, pull.reviews)).flatMap((review) => toReview(api, review) ?? []),
    threads: await Promise.all(threads.map((thread) => readThread(api, thread))),
  };
}

async function readThread(api: Api, thread: z.infer<typeof query.threadSchema>): Promise<Thread> {
  const { id, path, originalLine: to, originalStartLine: from } = thread;
  const all = await allPages(api, id, thread.comments);
  // The app sees the replies in a review of its own that it has not submitted yet.
  const comments = all.filter(({ pullRequestReview }) => pullRequestReview?.state !== "PENDING");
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

function toReview(api: Api, review: z.infer<typeof query.reviewSchema>): Review | null {
  if (review.state === "PENDING" || review.submittedAt === null) return null;
  const comment = toComment(api, { ...review, createdAt: review.submittedAt });
  return { ...comment, state: lowerCase(review.state), commit: review.commit?.oid ?? null };
}

function toComment({ app }: Api, comment: z.infer<typeof query.commentSchema>): Comment {
  const { fullDatabaseId: id, author, body, url, createdAt, lastEditedAt: editedAt } = comment;
  // In GraphQL a bot's login has no "[bot]", so a person could have the same one.
  const from = author?.__typename !== "Bot" ? "person" : author.login === app.slug ? "app" : "other-bot";
  return { id, by: author?.login ?? GHOST, from, body, url, createdAt, editedAt };
}

/** An ordinary list fits in the snapshot's own query, and costs no further request. */
async function allPages<Item>({ octokit }: Api, id: string, list: query.Paged<Item>): Promise<Item[]> {
  if (!list.pageInfo.hasNextPage) return list.nodes;
  const rest = await octokit.graphql.paginate(list.restQuery, { id, cursor: list.pageInfo.endCursor });
  return [...list.nodes, ...list.restSchema.parse(rest).node.page.nodes];
}
