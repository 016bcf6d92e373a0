import { hash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync } from "node:fs";
import { mkdir, readdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { LRUCache } from "lru-cache";
import PQueue from "p-queue";
import pTimeout from "p-timeout";
import { Secrets } from "../text/secrets.ts";
import { commitFiles, type Files, readEntries, treeEntries } from "./files.ts";
import { type Merged, mergeBase } from "./merge.ts";
import type { BaseToMerge, FileChange, Sha } from "./objects.ts";
import { type Applied, applyPatch, commitChanges, patchFile, unsupportedPaths } from "./patches.ts";
import { causeOf, checkedSha, git, gitSha, patchOptions, records, tryGit } from "./run-git.ts";

/** Where a repository is fetched from. `signal` ends a download, and the wait for another's. */
export type Remote = { repositoryId: number; url: string; tokens?: Tokens; signal?: AbortSignal };

/** One token at a time, for one repository and one set of permissions. */
export type Tokens = {
  current(): Promise<string>;
  /** After a refusal. If the token is so new that the forge may not know it everywhere, waits a moment and gives true. */
  waitIfNew(token: string): Promise<boolean>;
  discard(token: string): void;
};

/** The server's own bare clone. It has no work tree, and nothing untrusted ever writes to it. */
export type Clone = ReturnType<typeof cloneAt>;

export type Clones = ReturnType<typeof createClones>;

/** What all users of one clone share. */
type Shared = {
  /** One at a time, so a lock file that a download meets was left by a killed process. */
  downloads: PQueue;
  /** How often this process has made the clone. */
  generation: number;
  complete: LRUCache<Sha, true>;
  /** By the commit and the patch's hash. One patch is judged, verified and landed. */
  applications: LRUCache<string, Applied, () => Promise<Applied>>;
};

const historyDepth = 50;

/** One bare clone per repository, kept in `directory` across restarts. One process uses a directory at a time. */
export function createClones(directory: string) {
  const opened = new Map<string, Shared>();
  const newQueue = (): PQueue => new PQueue({ concurrency: 1 });
  const opening = newQueue();
  return {
    async open(remote: Remote): Promise<Clone> {
      const gitDir = resolve(directory, `${remote.repositoryId}.git`);
      const shared = opened.get(gitDir) ?? {
        downloads: newQueue(),
        generation: 0,
        complete: new LRUCache({ max: 100 }),
        applications: new LRUCache({
          max: 100,
          ignoreFetchAbort: true,
          fetchMethod: (_key, _stale, { context }) => context(),
        }),
      };
      opened.set(gitDir, shared);
      await opening.add(async () => {
        // Checked every time, since an operator may delete a clone to free space.
        if (existsSync(gitDir)) return;
        shared.generation++;
        shared.complete.clear();
        shared.applications.clear();
        await initialise(gitDir);
      });
      return cloneAt(gitDir, shared, remote);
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

function cloneAt(gitDir: string, shared: Shared, remote: Remote) {
  const { downloads, generation, complete, applications } = shared;
  // An interrupted fetch can leave a commit without its files, so a ref written afterwards marks it as complete.
  const refOf = (commit: Sha): string => `refs/complete/${checkedSha(commit)}`;
  async function isComplete(commit: Sha): Promise<boolean> {
    if (complete.get(commit)) return true;
    const { exitCode } = await tryGit(gitDir, ["show-ref", "--verify", "--quiet", refOf(commit)]);
    if (exitCode === 0) complete.set(commit, true);
    return exitCode === 0;
  }
  async function markComplete(commit: Sha): Promise<void> {
    // What the commit needs may have gone with the old clone.
    if (shared.generation !== generation) throw new Error("The repository's clone was deleted while a job used it.");
    if (complete.has(commit)) return;
    // As git writes a ref, which passes over names that end in `.lock`.
    const draft = join(gitDir, `${refOf(commit)}.${randomUUID()}.lock`);
    // Not recursively, which would leave a broken clone in place of one that was deleted.
    if (!existsSync(dirname(draft))) mkdirSync(dirname(draft));
    await writeFile(draft, `${commit}\n`);
    await rename(draft, join(gitDir, refOf(commit)));
    complete.set(commit, true);
  }
  const wholeHistory = join(gitDir, "whole-history");
  async function inTurn(write: () => Promise<void>): Promise<void> {
    const written = downloads.add(async () => (remote.signal?.aborted ? undefined : write()));
    // Not the queue's own `signal`, which would begin the next download before this one's git has ended.
    await pTimeout(written, { milliseconds: Number.POSITIVE_INFINITY, signal: remote.signal });
  }
  function diffTree(from: Sha, to: Sha, options: string[], maxBytes?: number): Promise<Buffer> {
    const trees = [from, to].map(checkedSha);
    return git(gitDir, ["-c", "core.quotePath=false", "diff-tree", "--no-renames", ...options, ...trees], {
      maxBytes,
      immutable: true,
    });
  }

  return {
    gitDir,
    /** What commands see as `origin`. */
    url: remote.url,
    /** Makes a commit available to the other methods. Downloads nothing if it already is; safe to call concurrently. */
    async fetch(commit: Sha): Promise<void> {
      if (await isComplete(commit)) return;
      await inTurn(async () => {
        if (await isComplete(commit)) return;
        await download(gitDir, commit, remote, existsSync(wholeHistory) ? [] : [`--depth=${historyDepth}`]);
        await markComplete(commit);
      });
    },
    /**
     * Spares the download of a commit whose tree and parents are in this clone. `object` is its text as git stores it,
     * and is ignored unless it has that id.
     */
    async adopt(commit: Sha, object: string): Promise<void> {
      const input = Buffer.from(object);
      const { stdout } = await tryGit(gitDir, ["hash-object", "-t", "commit", "-w", "--stdin"], { input });
      if (String(stdout).trim() === commit) await markComplete(commit);
    },
    /** Gets all that came before a commit of the remote, with its tags. Later fetches do not cut the history again. */
    async fetchHistory(commit: Sha): Promise<void> {
      await inTurn(async () => {
        if (existsSync(wholeHistory)) return;
        if (existsSync(join(gitDir, "shallow"))) await download(gitDir, commit, remote, ["--unshallow"]);
        await writeFile(wholeHistory, "");
      });
    },
    entries: (commit: Sha) => treeEntries(gitDir, checkedSha(commit)),
    /** Many files at once, in any encoding that a byte-order mark names. A link reads as the file that it leads to. */
    texts: (commit: Sha, paths: string[]) => readEntries(gitDir, checkedSha(commit), paths),
    /** The newest of a commit and its first parents that changed one of `paths`. */
    async lastChangeTo(commit: Sha, paths: string[]): Promise<Sha> {
      const input = Buffer.from([checkedSha(commit), "--", ...paths].join("\n"));
      return (
        (await gitSha(gitDir, ["--literal-pathspecs", "rev-list", "-1", "--first-parent", "--stdin"], { input })) ||
        commit
      );
    },
    /** Of the latest commits that people made. */
    async subjects(commit: Sha): Promise<string[]> {
      const log = await git(gitDir, ["log", "-z", "--no-merges", "-40", "--format=%an%n%s", checkedSha(commit)]);
      return records(log).flatMap((entry) => /^.*(?<!\[bot\])\n(.*)/.exec(entry)?.[1] ?? []);
    },
    files: (commit: Sha): Files => commitFiles(gitDir, checkedSha(commit)),
    treeOf: async (commit: Sha) =>
      gitSha(gitDir, ["rev-parse", "--verify", `${checkedSha(commit)}^{tree}`], { immutable: true }),
    messageOf: async (commit: Sha) => String(await git(gitDir, ["log", "-1", "--format=%B", checkedSha(commit)])),
    readBlob: async (blob: Sha) => git(gitDir, ["cat-file", "blob", checkedSha(blob)], { immutable: true }),
    /** A patch that gives one file new text, or with null deletes it. Empty if that changes nothing. */
    patchFile: async (at: Sha, path: string, text: string | null) => patchFile(gitDir, checkedSha(at), path, text),
    /** Merges three ways where the patch was made for another commit, which must have been fetched. */
    async apply(patch: Buffer, onto: Sha): Promise<Applied> {
      const key = `${checkedSha(onto)} ${hash("sha256", patch)}`;
      const applied = await applications.forceFetch(key, { context: () => applyPatch(gitDir, patch, onto) });
      // A patch may fail only because the commit that it was made for has not been fetched yet.
      if (applied.kind === "applied") await markComplete(applied.commit);
      else applications.delete(key);
      return applied;
    },
    /** A commit in this clone only, with some of what `changes` reported on top of `onto`. */
    async withChanges(onto: Sha, changes: FileChange[]): Promise<Sha> {
      const commit = await commitChanges(gitDir, checkedSha(onto), changes);
      await markComplete(commit);
      return commit;
    },
    /** The three commits must have been fetched. */
    async merge(head: Sha, base: BaseToMerge): Promise<Merged> {
      const merged = await mergeBase(gitDir, checkedSha(head), base);
      await markComplete(merged.commit);
      return merged;
    },
    /** False too if it lies further back than the clone's history. */
    async isAncestor(ancestor: Sha, of: Sha): Promise<boolean> {
      return (await tryGit(gitDir, ["merge-base", "--is-ancestor", ...[ancestor, of].map(checkedSha)])).exitCode === 0;
    },
    /** For `apply`. */
    patch: (from: Sha, to: Sha) => diffTree(from, to, patchOptions),
    /** `from` and `to` are commits or trees. */
    async changes(from: Sha, to: Sha): Promise<FileChange[]> {
      const fields = records(await diffTree(from, to, ["-r", "-z", "--raw", "--numstat"]));
      // Git prints a summary and a path for every change, and then the line counts of each in the same order.
      const count = fields.length / 3;
      return fields
        .slice(2 * count)
        .map((lineCounts, index) => parseChange(fields[2 * index] ?? "", fields[2 * index + 1] ?? "", lineCounts));
    },
    /** Those of `paths`, which need not exist, that lie in a submodule or that Git LFS stores. */
    unsupported: async (commit: Sha, paths: string[]) => unsupportedPaths(gitDir, checkedSha(commit), paths),
    /** A unified diff to read, cut at a line's end after `maxBytes`, with the cut marked. */
    async diff(from: Sha, to: Sha, maxBytes: number): Promise<string> {
      const diff = await diffTree(from, to, ["--patch", "--abbrev"], maxBytes + 1);
      if (diff.length <= maxBytes) return diff.toString();
      const wholeLines = diff.subarray(0, maxBytes).lastIndexOf("\n") + 1;
      return `${diff.toString("utf8", 0, wholeLines)}[the rest of the diff is cut]\n`;
    },
  };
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

/** How git reports a 401, a 403 and a 404. */
const tokenRefused = /authentication failed|could not read username|returned error: 40[134]|repository .*not found/i;

/** Git brings along the tags of the commits that it gets, but only if the fetch names a ref to write. */
const lastFetched = "refs/last-fetched";

async function download(gitDir: string, commit: Sha, remote: Remote, depth: string[], mayRetry = true): Promise<void> {
  const { signal } = remote;
  const tags = (await readdir(join(gitDir, "refs/tags"), { recursive: true })).map((name) => `refs/tags/${name}`);
  const locks = ["shallow.lock", `${lastFetched}.lock`, ...tags.filter((name) => name.endsWith(".lock"))];
  for (const lock of locks) await rm(join(gitDir, lock), { force: true });
  const tokens = /^https?:\/\//i.test(remote.url) ? remote.tokens : undefined;
  const source = remote.url.includes("://") ? remote.url : resolve(remote.url);
  const token = (await tokens?.current()) ?? "";
  // In the environment, the token stays out of the process list, the clone's configuration and git's traces.
  const authorization = token !== "" && {
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `http.${new URL(source).origin}/.extraHeader`,
    GIT_CONFIG_VALUE_0: `Authorization: Basic ${Buffer.from(`x-access-token:${token}`).toString("base64")}`,
  };
  const env = { GIT_HTTP_LOW_SPEED_LIMIT: "1", GIT_HTTP_LOW_SPEED_TIME: "120", ...authorization };
  const options = ["--quiet", "--no-auto-gc", "--no-write-fetch-head", "--no-recurse-submodules"];
  const args = ["fetch", ...options, ...depth, "--", source, `+${commit}:${lastFetched}`];
  const output = await tryGit(gitDir, args, { env, signal });
  if (output.exitCode === 0) return;
  // A tag `v1` that was deleted upstream is in the way of a new `v1/x`.
  if (mayRetry && /cannot lock ref 'refs\/tags\//.test(output.stderr)) {
    for (const tag of tags) await rm(join(gitDir, tag), { recursive: true, force: true });
    return download(gitDir, commit, remote, depth, false);
  }
  if (tokens && tokenRefused.test(output.stderr)) {
    if (await tokens.waitIfNew(token)) return download(gitDir, commit, remote, depth, false);
    tokens.discard(token);
    if (mayRetry) return download(gitDir, commit, remote, depth, false);
  }
  // Git prints a server's error page, which may quote the request.
  const message = `Commit ${commit} could not be fetched from ${source}: ${causeOf(output)}`;
  throw new Error(new Secrets([token]).redact(message));
}
