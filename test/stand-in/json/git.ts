import type { Commit, Identity } from "../git/commits.ts";
import type { FileChange } from "../git/diff.ts";
import type { Sha } from "../git/objects.ts";
import { BOT, type Hub } from "../state.ts";
import { noReplyEmail, userJson } from "./accounts.ts";
import { apiUrl, encodePath, nodeId, webUrl } from "./links.ts";

/** GitHub breaks base64 into lines of 60. */
export const base64Lines = (content: Buffer): string => content.toString("base64").replace(/.{1,60}/g, "$&\n");

function coreJson(hub: Hub, { sha, tree, author, committer, message, signed }: Commit): object {
  const verified = hub.signedCommits.has(sha);
  return {
    url: apiUrl(hub, `/git/commits/${sha}`),
    author,
    committer,
    message,
    tree: { sha: tree, url: apiUrl(hub, `/git/trees/${tree}`) },
    verification: {
      verified,
      reason: verified ? "valid" : "unsigned",
      signature: signed?.signature ?? null,
      payload: signed?.payload ?? null,
      verified_at: verified ? committer.date : null,
    },
  };
}

function linksJson(hub: Hub, sha: Sha, route: string): object {
  return { sha, url: apiUrl(hub, `${route}/${sha}`), html_url: webUrl(hub, `/commit/${sha}`) };
}

/** A commit as the Git Data routes give it. */
export function gitCommitJson(hub: Hub, commit: Commit): object {
  return {
    ...linksJson(hub, commit.sha, "/git/commits"),
    ...coreJson(hub, commit),
    node_id: nodeId("Commit", commit.sha),
    parents: commit.parents.map((sha) => linksJson(hub, sha, "/git/commits")),
  };
}

export function commitJson(hub: Hub, commit: Commit): object {
  const accountJson = ({ email }: Identity) => {
    const account = [...hub.people, BOT].find((candidate) => noReplyEmail(candidate) === email);
    return account ? userJson(hub, account) : null;
  };
  return {
    ...linksJson(hub, commit.sha, "/commits"),
    node_id: nodeId("Commit", commit.sha),
    comments_url: apiUrl(hub, `/commits/${commit.sha}/comments`),
    commit: { ...coreJson(hub, commit), comment_count: 0 },
    author: accountJson(commit.author),
    committer: accountJson(commit.committer),
    parents: commit.parents.map((sha) => linksJson(hub, sha, "/commits")),
  };
}

/** A commit as pushes and check suites give it. */
export function simpleCommitJson({ sha, tree, message, author, committer }: Commit): object {
  return {
    id: sha,
    tree_id: tree,
    message,
    timestamp: committer.date,
    author: { name: author.name, email: author.email },
    committer: { name: committer.name, email: committer.email },
  };
}

export function fileChangeJson(hub: Hub, commit: Sha, change: FileChange): object {
  const path = encodePath(change.path);
  return {
    sha: change.blob,
    filename: change.path,
    previous_filename: change.status === "renamed" ? change.oldPath : undefined,
    status: change.status,
    additions: change.additions,
    deletions: change.deletions,
    changes: change.additions + change.deletions,
    patch: change.patch || undefined,
    blob_url: webUrl(hub, `/blob/${commit}/${path}`),
    raw_url: webUrl(hub, `/raw/${commit}/${path}`),
    contents_url: apiUrl(hub, `/contents/${path}?ref=${commit}`),
  };
}
