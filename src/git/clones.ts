import { existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { resolve } from "node:path";
import PQueue from "p-queue";
import type { Clone, Remote } from "./clone.ts";
import { commitFiles } from "./commit-files.ts";
import { Commits } from "./commits.ts";
import { listChanges, readableDiff } from "./compare.ts";
import { checkedSha } from "./output.ts";
import { applyPatch, commitChanges, patchFile } from "./patches.ts";
import { git, gitSha } from "./run-git.ts";
import { unsupportedPaths } from "./unsupported.ts";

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
