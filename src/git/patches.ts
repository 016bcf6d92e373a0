import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import {
  type FileRefusal,
  findEntry,
  maxPatchBytes,
  patchTooLarge,
  refusal,
  repositoryPath,
  treeEntries,
} from "./files.ts";
import { type FileChange, type Sha, SUBMODULE_MODE, type UnsupportedPath } from "./objects.ts";
import { git, gitSha, patchOptions, records, tryGit } from "./run-git.ts";

export type Applied =
  /** `commit` exists in this clone only: `tree` on top of the commit that the patch was applied to. */
  | { kind: "applied"; tree: Sha; commit: Sha }
  | { kind: "conflict"; paths: string[] }
  /** Too large, malformed, or aimed at `.git` or outside the repository. */
  | FileRefusal;

type IndexEnv = { GIT_INDEX_FILE: string };

/** GitHub's limit for one file. Binary patches are compressed, so a small one can hold more. */
const maxBlobBytes = 100 * 2 ** 20;

/** Tells `update-index` to remove a path. */
const noEntry = `0 ${"0".repeat(40)}`;

/** With these fixed, the same patch on the same commit gives the same commit on any machine. */
const fixedIdentity = {
  GIT_AUTHOR_NAME: "planfirst",
  GIT_AUTHOR_EMAIL: "planfirst@localhost",
  GIT_AUTHOR_DATE: "2000-01-01T00:00:00Z",
  GIT_COMMITTER_NAME: "planfirst",
  GIT_COMMITTER_EMAIL: "planfirst@localhost",
  GIT_COMMITTER_DATE: "2000-01-01T00:00:00Z",
};

export async function patchFile(gitDir: string, commit: Sha, given: string, text: string | null): Promise<Buffer> {
  const file = repositoryPath(given);
  if (file.kind === "refused") throw new Error(file.reason);
  return withIndex(gitDir, commit, async (env) => {
    if (text === null) {
      const input = Buffer.from(`${noEntry}\t${file.path}\0`);
      await git(gitDir, ["update-index", "-z", "--index-info"], { env, input });
    } else {
      const blob = await gitSha(gitDir, ["hash-object", "-w", "--stdin"], { input: Buffer.from(text) });
      const mode = (await findEntry(gitDir, commit, file.path))?.mode === "100755" ? "100755" : "100644";
      await git(gitDir, ["update-index", "--add", "--cacheinfo", `${mode},${blob},${file.path}`], { env });
    }
    return git(gitDir, ["diff-index", "--cached", ...patchOptions, commit], { env });
  });
}

/** The patch is untrusted. It reaches a private index and never a file system. */
export async function applyPatch(gitDir: string, patch: Buffer, onto: Sha): Promise<Applied> {
  if (patch.length > maxPatchBytes) return patchTooLarge;
  for (const [, size] of patch.toString("latin1").matchAll(/\nliteral (\d+)\n/g)) {
    if (Number(size) > maxBlobBytes) return refusal("The change holds a file larger than GitHub's limit of 100 MB.");
  }
  return withIndex(gitDir, onto, async (env) => {
    if (patch.length > 0) {
      const args = ["-c", "core.protectHFS=true", "apply", "--cached", "--3way", "--whitespace=nowarn"];
      const { exitCode, stderr } = await tryGit(gitDir, args, { env, input: patch });
      if (exitCode === null) throw new Error("git apply was killed.");
      if (exitCode !== 0) return explainFailure(gitDir, patch, stderr);
    }
    return { kind: "applied", ...(await commitIndex(gitDir, env, onto)) };
  });
}

export async function commitChanges(gitDir: string, onto: Sha, changes: FileChange[]): Promise<Sha> {
  const entries = changes.map(({ path, mode, newBlob }) => `${newBlob ? `${mode} ${newBlob}` : noEntry}\t${path}\0`);
  return withIndex(gitDir, onto, async (env) => {
    await git(gitDir, ["update-index", "-z", "--index-info"], { env, input: Buffer.from(entries.join("")) });
    return (await commitIndex(gitDir, env, onto)).commit;
  });
}

async function commitIndex(gitDir: string, env: IndexEnv, parent: Sha): Promise<{ tree: Sha; commit: Sha }> {
  const tree = await gitSha(gitDir, ["write-tree"], { env });
  return { tree, commit: await commitTree(gitDir, tree, parent) };
}

export function commitTree(gitDir: string, tree: Sha, parent: Sha | null): Promise<Sha> {
  const args = ["commit-tree", ...(parent ? ["-p", parent] : []), "-m", "Work in progress", tree];
  return gitSha(gitDir, args, { env: fixedIdentity });
}

async function explainFailure(gitDir: string, patch: Buffer, stderr: string): Promise<Applied> {
  const listing = await tryGit(gitDir, ["apply", "--numstat", "-z"], { input: patch });
  if (listing.exitCode !== 0) return refusal(`The patch is malformed: ${listing.stderr.trim()}`);
  const forbidden = /^error: invalid path '(.*)'$/m.exec(stderr)?.[1];
  if (forbidden !== undefined) return refusal(`The patch writes to ${forbidden}, a path that git does not allow.`);

  // One file that cannot be merged at all leaves the index untouched, so only git's messages name every conflict.
  const paths = new Set(records(listing.stdout).map((record) => record.replace(/^[^\t]*\t[^\t]*\t/, "")));
  const conflicts = [...paths].filter((path) => conflictMessages(path).some((message) => stderr.includes(message)));
  if (conflicts.length === 0) return refusal(`The patch cannot be applied: ${stderr.trim()}`);
  return { kind: "conflict", paths: conflicts.sort() };
}

function conflictMessages(path: string): string[] {
  const printed = path.replace(/(?![\t\n\x80-\x9f])\p{Cc}/gu, "?");
  return [
    `Applied patch to '${path}' with conflicts`,
    `error: ${printed}: `,
    `'${printed}' appears as both a file and as a directory`,
    `'${printed}' is beyond a symbolic link`,
  ];
}

export async function withIndex<T>(gitDir: string, commit: Sha, use: (env: IndexEnv) => Promise<T>): Promise<T> {
  const directory = await mkdtemp(join(tmpdir(), "planfirst-index-"));
  try {
    const env = { GIT_INDEX_FILE: join(directory, "index") };
    await git(gitDir, ["read-tree", commit], { env });
    return await use(env);
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
}

export async function unsupportedPaths(gitDir: string, commit: Sha, paths: string[]): Promise<UnsupportedPath[]> {
  const entries = await treeEntries(gitDir, commit);
  const submodules = entries.filter(({ mode }) => mode === SUBMODULE_MODE);
  const hasAttributes = entries.some(({ path }) => posix.basename(path) === ".gitattributes");
  const filters = hasAttributes ? await filtersOf(gitDir, commit, paths) : [];
  return paths.flatMap((path, index): UnsupportedPath[] => {
    if (submodules.some((root) => `${path}/`.startsWith(`${root.path}/`))) return [{ path, reason: "submodule" }];
    return filters[index] === "lfs" ? [{ path, reason: "lfs" }] : [];
  });
}

/** Git itself is asked, because any folder can have a `.gitattributes`, and a later line can undo an earlier one. */
function filtersOf(gitDir: string, commit: Sha, paths: string[]): Promise<string[]> {
  return withIndex(gitDir, commit, async (env) => {
    const input = Buffer.from(paths.map((path) => `${path}\0`).join(""));
    const output = await git(gitDir, ["check-attr", "--cached", "--stdin", "-z", "filter"], { env, input });
    // For each path git prints the path, the attribute's name and its value.
    return records(output).filter((_, index) => index % 3 === 2);
  });
}
