import { existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { resolve } from "node:path";
import PQueue from "p-queue";
import { commitFiles } from "./commit-files.ts";
import { Commits } from "./commits.ts";
import type { Files } from "./files.ts";
import type { FileChange, Sha, UnsupportedPath } from "./objects.ts";
import { applyPatch, commitChanges, patchFile, unsupportedPaths } from "./patches.ts";
import { checkedSha, git, gitFailure, gitSha, records, tryGit } from "./run-git.ts";

export type Clones = { open(remote: Remote): Promise<Clone> };

/** One bare clone per repository, kept in `directory` across restarts. One process uses a directory at a time. */
export function createClones(directory: string): Clones {
  const opened = new Map<string, Commits>();
  const opening = new PQueue({ concurrency: 1 });

  /** An operator may delete a clone to free space, and what was known of it is then no longer true. */
  async function commitsAt(gitDir: string): Promise<Commits> {
    const isThere = existsSync(gitDir);
    if (!isThere) await initialise(gitDir);
    const commits = (isThere && opened.get(gitDir)) || new Commits(gitDir);
    opened.set(gitDir, commits);
    return commits;
  }

  return {
    async open(remote) {
      const gitDir = resolve(directory, `${remote.repositoryId}.git`);
      return cloneAt(gitDir, await opening.add(() => commitsAt(gitDir)), remote);
    },
  };
}

/** The clone gets its name last, so that a crash never leaves half of one. */
async function initialise(gitDir: string): Promise<void> {
  const draft = `${gitDir}.new`;
  await rm(draft, { recursive: true, force: true });
  await mkdir(draft, { recursive: true, mode: 0o700 });
  await git(draft, ["init", "--quiet", "--bare", "--template="]);
  await rename(draft, gitDir);
}

function cloneAt(gitDir: string, commits: Commits, remote: Remote): Clone {
  return {
    gitDir,
    fetch: async (commit) => commits.fetch(checkedSha(commit), remote),
    files: (commit) => commitFiles(gitDir, checkedSha(commit)),
    treeOf: async (commit) => gitSha(gitDir, ["rev-parse", "--verify", `${checkedSha(commit)}^{tree}`]),
    messageOf: async (commit) => String(await git(gitDir, ["log", "-1", "--format=%B", checkedSha(commit)])),
    readBlob: async (blob) => git(gitDir, ["cat-file", "blob", checkedSha(blob)]),
    patchFile: async (commit, path, text) => patchFile(gitDir, checkedSha(commit), path, text),
    async apply(patch, onto) {
      const applied = await applyPatch(gitDir, patch, checkedSha(onto));
      if (applied.kind === "applied") await commits.markComplete(applied.commit);
      return applied;
    },
    async withChanges(onto, changes) {
      const commit = await commitChanges(gitDir, checkedSha(onto), changes);
      await commits.markComplete(commit);
      return commit;
    },
    changes: async (from, to) => listChanges(gitDir, checkedSha(from), checkedSha(to)),
    unsupported: async (commit, paths) => unsupportedPaths(gitDir, checkedSha(commit), paths),
    diff: async (from, to, maxBytes) => readableDiff(gitDir, checkedSha(from), checkedSha(to), maxBytes),
  };
}

/** Where a repository is fetched from. `token` is called for each fetch, so that it is never stale. */
export type Remote = { repositoryId: number; url: string; token(): Promise<string> };

export type Applied =
  /** `commit` exists in this clone only: `tree` on top of the commit that the patch was applied to. */
  | { kind: "applied"; tree: Sha; commit: Sha }
  | { kind: "conflict"; paths: string[] }
  /** Too large, malformed, or aimed at `.git` or outside the repository. */
  | { kind: "refused"; reason: string };

/** The server's own bare clone. It has no work tree, and nothing untrusted ever writes to it. */
export interface Clone {
  readonly gitDir: string;
  /** Makes a commit available to the other methods. Free if it already is; safe to call concurrently. */
  fetch(commit: Sha): Promise<void>;
  files(commit: Sha): Files;
  treeOf(commit: Sha): Promise<Sha>;
  messageOf(commit: Sha): Promise<string>;
  readBlob(blob: Sha): Promise<Buffer>;
  /** A patch that gives one file new text, or with null deletes it. Empty if that changes nothing. */
  patchFile(commit: Sha, path: string, text: string | null): Promise<Buffer>;
  /** Merges three ways where the patch was made for another commit, which must have been fetched. */
  apply(patch: Buffer, onto: Sha): Promise<Applied>;
  /** A commit in this clone only, with some of what `changes` reported on top of `onto`. */
  withChanges(onto: Sha, changes: FileChange[]): Promise<Sha>;
  /** `from` and `to` are commits or trees. */
  changes(from: Sha, to: Sha): Promise<FileChange[]>;
  /** Those of `paths`, which need not exist, that lie in a submodule or that Git LFS stores. */
  unsupported(commit: Sha, paths: string[]): Promise<UnsupportedPath[]>;
  /** A unified diff to read, cut at a line's end after `maxBytes`, with the cut marked. */
  diff(from: Sha, to: Sha, maxBytes: number): Promise<string>;
}

export async function listChanges(gitDir: string, from: Sha, to: Sha): Promise<FileChange[]> {
  const fields = records(await git(gitDir, ["diff-tree", "-r", "-z", "--no-renames", "--raw", "--numstat", from, to]));
  // Git prints a summary and a path for every change, and then the line counts of each in the same order.
  const count = fields.length / 3;
  return fields
    .slice(2 * count)
    .map((lineCounts, index) => parseChange(fields[2 * index] ?? "", fields[2 * index + 1] ?? "", lineCounts));
}

function parseChange(summary: string, path: string, lineCounts: string): FileChange {
  const [oldMode = "", newMode = "", oldBlob = "", newBlob = "", letter] = summary.slice(1).split(" ");
  const [added, removed] = lineCounts.split("\t");
  const status = letter === "A" ? "added" : letter === "D" ? "deleted" : "modified";
  return {
    path,
    status,
    mode: status === "deleted" ? oldMode : newMode,
    oldBlob: status === "added" ? null : oldBlob,
    newBlob: status === "deleted" ? null : newBlob,
    linesAdded: added === "-" ? 0 : Number(added),
    linesRemoved: removed === "-" ? 0 : Number(removed),
  };
}

export async function readableDiff(gitDir: string, from: Sha, to: Sha, maxBytes: number): Promise<string> {
  const args = ["-c", "core.quotePath=false", "diff-tree", "--patch", "--abbrev", "--no-renames", from, to];
  const output = await tryGit(gitDir, args, { maxBytes: maxBytes + 1 });
  if (output.exitCode !== 0 && !output.cut) throw gitFailure(args, output);
  if (output.stdout.length <= maxBytes) return output.stdout.toString();
  const wholeLines = output.stdout.subarray(0, maxBytes).lastIndexOf("\n") + 1;
  return `${output.stdout.toString("utf8", 0, wholeLines)}[the rest of the diff is cut]\n`;
}
