import { type Commit, compare, findCommit, readCommit } from "../git/commits.ts";
import { diffTrees } from "../git/diff.ts";
import { EMPTY_TREE, NO_SHA, type Sha } from "../git/objects.ts";
import { readRefs, writeRef } from "../git/repository.ts";
import { findEntry } from "../git/trees.ts";
import { Refusal } from "../http/refusal.ts";
import { noReplyEmail } from "../json/accounts.ts";
import { simpleCommitJson } from "../json/git.ts";
import { webUrl } from "../json/links.ts";
import { repositoryJson } from "../json/repository.ts";
import { type Account, BOT, branchHead, type Hub, pullsOf } from "../state.ts";
import { emit } from "../webhooks/events.ts";
import { diffOf } from "./commits.ts";
import { followBranch } from "./pulls.ts";

const WORKFLOWS = ".github/workflows";
const MAX_PUSH_COMMITS = 2048;

/** Creates, moves or (without `sha`) deletes a ref for an API request, with all that follows from a push. */
export async function moveRef(hub: Hub, by: Account, ref: string, sha: Sha | undefined): Promise<void> {
  if (by === BOT && hub.switches.rejectRefUpdates) {
    throw new Refusal(422, "Repository rule violations found\n\nCannot update this protected ref.\n\n");
  }
  if (by === BOT && sha) await guardWorkflows(hub, ref, sha);
  await writeRef(hub.objects.dir, ref, sha);
  await noticeRef(hub, by, ref, sha);
}

/** Catches up with whatever `git receive-pack` did. */
export async function noticePush(hub: Hub, by: Account): Promise<void> {
  const refs = await readRefs(hub.objects.dir);
  for (const ref of new Set([...hub.refs.keys(), ...refs.keys()])) {
    if (!ref.startsWith("refs/pull/")) await noticeRef(hub, by, ref, refs.get(ref));
  }
}

async function guardWorkflows(hub: Hub, ref: string, sha: Sha): Promise<void> {
  const { objects } = hub;
  const workflowsOf = async (commit: Commit | undefined) =>
    (commit && (await findEntry(objects, commit.tree, WORKFLOWS))?.sha) ?? EMPTY_TREE;
  // A new branch is held against the default branch as it is now, so one that starts from older workflows is refused.
  const start = await findCommit(objects, hub.refs.get(ref) ?? branchHead(hub, hub.defaultBranch) ?? sha);
  const { files } = await diffTrees(
    objects,
    await workflowsOf(start),
    await workflowsOf(await findCommit(objects, sha)),
  );
  for (const { path } of files) {
    const file = `${WORKFLOWS}/${path}`;
    if (hub.refs.has(ref) && (await comesFromElsewhere(hub, ref, sha, file))) continue;
    throw new Refusal(
      403,
      `refusing to allow a GitHub App to create or update workflow \`${file}\` without \`workflows\` permission`,
    );
  }
}

/** Whether another branch has the file as `sha` has it. A file that is gone must be gone from a commit that was merged. */
async function comesFromElsewhere(hub: Hub, ref: string, sha: Sha, file: string): Promise<boolean> {
  const { objects } = hub;
  const blobIn = async (commit: Sha) => (await findEntry(objects, (await readCommit(objects, commit)).tree, file))?.sha;
  const blob = await blobIn(sha);
  const sources = blob
    ? [...hub.refs].filter(([name]) => name !== ref && name.startsWith("refs/heads/")).map(([, head]) => head)
    : (await compare(objects, hub.refs.get(ref) ?? sha, sha)).ahead.flatMap(({ parents }) => parents.slice(1));
  return (await Promise.all(sources.map(blobIn))).includes(blob);
}

async function noticeRef(hub: Hub, by: Account, ref: string, after: Sha | undefined): Promise<void> {
  const before = hub.refs.get(ref);
  if (before === after) return;
  if (after) hub.refs.set(ref, after);
  else hub.refs.delete(ref);

  const [, kind, name] = /^refs\/(heads|tags)\/(.+)$/.exec(ref) ?? [];
  if (!name) return;
  const fields = { ref: name, ref_type: kind === "heads" ? "branch" : "tag", pusher_type: "user" };
  if (!before) emit(hub, "create", by, { ...fields, master_branch: hub.defaultBranch, description: null });
  if (!after) emit(hub, "delete", by, fields);
  const push = await pushJson(hub, by, ref, before, after);
  emit(hub, "push", by, push);
  for (const pull of pullsOf(hub).filter(({ headRef, closed }) => `refs/heads/${headRef}` === ref && !closed)) {
    if (before && after && push.forced) pull.forcePushes.push({ id: hub.nextId(), before, after });
  }
  if (kind === "heads") await followBranch(hub, name, by);
}

async function pushJson(
  hub: Hub,
  by: Account,
  ref: string,
  before?: Sha,
  after?: Sha,
): Promise<Record<string, unknown>> {
  const start = before ?? branchHead(hub, hub.defaultBranch) ?? NO_SHA;
  const { ahead, behind } = after ? await compare(hub.objects, start, after) : { ahead: [], behind: 0 };
  const commits: object[] = [];
  for (const commit of ahead.slice(-MAX_PUSH_COMMITS)) commits.push(await pushedCommitJson(hub, commit));
  const head = after && (await findCommit(hub.objects, after));
  // This event alone gives the repository's times in seconds.
  const seconds = { created_at: Date.parse(hub.createdAt) / 1000, pushed_at: Math.floor(Date.now() / 1000) };
  return {
    ref,
    before: before ?? NO_SHA,
    after: after ?? NO_SHA,
    created: !before,
    deleted: !after,
    forced: before !== undefined && behind > 0,
    base_ref: null,
    compare: webUrl(hub, `/compare/${start}...${after ?? NO_SHA}`),
    commits,
    head_commit: head ? await pushedCommitJson(hub, head) : null,
    pusher: { name: by.login, email: by === BOT ? null : noReplyEmail(by) },
    repository: { ...repositoryJson(hub), ...seconds },
  };
}

async function pushedCommitJson(hub: Hub, commit: Commit): Promise<object> {
  const { files } = await diffOf(hub, commit);
  const having = (...statuses: string[]) => files.filter(({ status }) => statuses.includes(status));
  return {
    ...simpleCommitJson(commit),
    distinct: true,
    url: webUrl(hub, `/commit/${commit.sha}`),
    added: having("added", "renamed").map(({ path }) => path),
    removed: having("removed", "renamed").map(({ oldPath }) => oldPath),
    modified: having("modified", "changed").map(({ path }) => path),
  };
}
