import type { Sha } from "../git/objects.ts";
import type { Login, Timestamp } from "../run/issue.ts";
import type { Api } from "./connect.ts";
import { orNotFound } from "./errors.ts";

/** Asked afresh each time. A comment's `author_association` is no permission, and strangers have `read`. */
export async function maintainersAmong({ octokit, at }: Api, logins: Login[]): Promise<Set<Login>> {
  const maintainers = new Set<Login>();
  for (const username of new Set(logins)) {
    const reply = await orNotFound(octokit.rest.repos.getCollaboratorPermissionLevel({ ...at, username }));
    if (reply?.data.permission === "admin" || reply?.data.permission === "write") maintainers.add(username);
  }
  return maintainers;
}

export async function lastChangeTo(
  { octokit, at }: Api,
  path: string,
  head: Sha,
): Promise<{ commit: Sha; at: Timestamp } | null> {
  const [latest] = (await octokit.rest.repos.listCommits({ ...at, sha: head, path, per_page: 1 })).data;
  const date = latest?.commit.committer?.date;
  return latest && date ? { commit: latest.sha, at: date } : null;
}

/** The head of each branch whose name starts with `prefix`. */
export async function branchHeads({ octokit, at }: Api, prefix: string): Promise<Map<string, Sha>> {
  const refs = await octokit.paginate(octokit.rest.git.listMatchingRefs, { ...at, ref: `heads/${prefix}` });
  return new Map(refs.map(({ ref, object }) => [ref.slice("refs/heads/".length), object.sha]));
}

export async function headOf({ octokit, at }: Api, branch: string): Promise<Sha | null> {
  return (await orNotFound(octokit.rest.git.getRef({ ...at, ref: `heads/${branch}` })))?.data.object.sha ?? null;
}

export async function cloneUrl(api: Api): Promise<string> {
  return (await addressesOf(api)).cloneUrl;
}

export async function repositoryNodeId(api: Api): Promise<string> {
  return (await addressesOf(api)).nodeId;
}

function addressesOf(api: Api): Promise<{ cloneUrl: string; nodeId: string }> {
  return api.remember("addresses", async () => {
    const { clone_url, node_id } = (await api.octokit.rest.repos.get(api.at)).data;
    return { cloneUrl: clone_url, nodeId: node_id };
  });
}

/** Null in a repository with no commit. */
export async function defaultBranchHead(api: Api): Promise<Sha | null> {
  const { default_branch: branch } = (await api.octokit.rest.repos.get(api.at)).data;
  return (await orNotFound(api.octokit.rest.repos.getBranch({ ...api.at, branch })))?.data.commit.sha ?? null;
}
