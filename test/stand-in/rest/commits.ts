import { diffOf, resolveCommit } from "../actions/commits.ts";
import { type Commit, compare, findCommit, history } from "../git/commits.ts";
import { type Diff, diffTrees } from "../git/diff.ts";
import { findEntry } from "../git/trees.ts";
import { paged, pageOf } from "../http/paging.ts";
import { found, Refusal } from "../http/refusal.ts";
import { type Call, ok, REPO, type Reply, route } from "../http/route.ts";
import { commitJson, fileChangeJson } from "../json/git.ts";
import { apiUrl, webUrl } from "../json/links.ts";
import { simplePullJson } from "../json/pulls.ts";
import { type Hub, OWNER, pullsOf } from "../state.ts";

const MAX_FILES = 300;
const MAX_UNPAGED_COMMITS = 250;

export function diffReply({ text }: Diff): Reply {
  return { status: 200, raw: text, headers: { "content-type": "application/vnd.github.diff; charset=utf-8" } };
}

export async function commitNamed(hub: Hub, name: string): Promise<Commit> {
  const commit = await resolveCommit(hub, name);
  if (!commit) throw new Refusal(422, `No commit found for SHA: ${name}`);
  return commit;
}

async function getCommit({ hub, param, accept }: Call): Promise<Reply> {
  const commit = await commitNamed(hub, param("ref"));
  const diff = await diffOf(hub, commit);
  if (accept.includes(".diff")) return diffReply(diff);
  const additions = diff.files.reduce((sum, file) => sum + file.additions, 0);
  const deletions = diff.files.reduce((sum, file) => sum + file.deletions, 0);
  return ok({
    ...commitJson(hub, commit),
    stats: { additions, deletions, total: additions + deletions },
    files: diff.files.slice(0, MAX_FILES).map((file) => fileChangeJson(hub, commit.sha, file)),
  });
}

/** As in `git log`, a merge touches a path only if it differs there from every parent. */
async function touches({ objects }: Hub, commit: Commit, path: string): Promise<boolean> {
  const versionIn = async (of: Commit | undefined) => JSON.stringify(of && (await findEntry(objects, of.tree, path)));
  const parents = await Promise.all(commit.parents.map((sha) => findCommit(objects, sha)));
  const before = await Promise.all((parents.length > 0 ? parents : [undefined]).map(versionIn));
  return !before.includes(await versionIn(commit));
}

async function listCommits(call: Call): Promise<Reply> {
  const { hub, query } = call;
  const head = found(await resolveCommit(hub, query("sha") ?? "HEAD"));
  const path = query("path");
  const commits: Commit[] = [];
  for (const commit of await history(hub.objects, head.sha)) {
    if (!path || (await touches(hub, commit, path))) commits.push(commit);
  }
  return paged(call, commits.reverse(), (commit) => commitJson(hub, commit));
}

async function compareCommits(call: Call): Promise<Reply> {
  const { hub, query } = call;
  const [baseName = "", headName = ""] = call.param("basehead").replaceAll(`${OWNER.login}:`, "").split("...");
  const base = found(await resolveCommit(hub, baseName));
  const head = found(await resolveCommit(hub, headName));
  const { ahead, behind, mergeBase: ancestor } = await compare(hub.objects, base.sha, head.sha);
  const mergeBase = found(ancestor, `No common ancestor between ${baseName} and ${headName}.`);
  const diff = await diffTrees(hub.objects, mergeBase.tree, head.tree);
  if (call.accept.includes(".diff")) return diffReply(diff);

  const paging = query("page") ?? query("per_page");
  const { items, headers } = paging ? pageOf(call, ahead) : { items: ahead.slice(-MAX_UNPAGED_COMMITS), headers: {} };
  const files = Number(query("page") ?? 1) > 1 ? undefined : diff.files.slice(0, MAX_FILES);
  const range = `/compare/${base.sha}...${head.sha}`;
  const [ifBehind, ifLevel] = ahead.length > 0 ? ["diverged", "ahead"] : ["behind", "identical"];
  const body = {
    url: apiUrl(hub, range),
    html_url: webUrl(hub, range),
    permalink_url: webUrl(hub, range),
    diff_url: webUrl(hub, `${range}.diff`),
    patch_url: webUrl(hub, `${range}.patch`),
    base_commit: commitJson(hub, base),
    merge_base_commit: commitJson(hub, mergeBase),
    status: behind > 0 ? ifBehind : ifLevel,
    ahead_by: ahead.length,
    behind_by: behind,
    total_commits: ahead.length,
    commits: items.map((commit) => commitJson(hub, commit)),
    files: files?.map((file) => fileChangeJson(hub, head.sha, file)),
  };
  return { status: 200, body, headers };
}

export const commitRoutes = [
  route(`GET ${REPO}/commits`, "contents", listCommits),
  route(`GET ${REPO}/commits/{ref}`, "contents", getCommit),
  route(`GET ${REPO}/commits/{commit_sha}/pulls`, "pull_requests", async (call) => {
    const { sha } = await commitNamed(call.hub, call.param("commit_sha"));
    const pulls = pullsOf(call.hub).filter(({ changes }) => changes.commits.some((commit) => commit.sha === sha));
    return paged(call, pulls, (pull) => simplePullJson(call.hub, pull));
  }),
  route(`GET ${REPO}/compare/{basehead}`, "contents", compareCommits),
];
