import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import PQueue from "p-queue";
import { compare, readCommit } from "./commits.ts";
import { EMPTY_TREE, type Objects, type Sha } from "./objects.ts";
import { gitEnv, runGit } from "./run.ts";
import { type Entry, FOLDER, readTree, type Tree, writeTree } from "./trees.ts";

const CONFLICT = "conflict";
type Merged = Entry | undefined | typeof CONFLICT;

// Merges share their scratch files, and the fields of one GraphQL query resolve at the same time.
const merges = new PQueue({ concurrency: 1 });

/** The merged tree, or nothing on a conflict. `git merge-tree --write-tree` would do, but needs git 2.38. */
export async function mergeCommits(objects: Objects, ours: Sha, theirs: Sha): Promise<Sha | undefined> {
  const { mergeBase } = await compare(objects, ours, theirs);
  if (!mergeBase) return undefined;
  const root = async (sha: Sha): Promise<Entry> => ({ mode: FOLDER, sha: (await readCommit(objects, sha)).tree });
  const merged = await merges.add(async () =>
    mergeEntries(objects, await root(mergeBase.sha), await root(ours), await root(theirs)),
  );
  return merged === CONFLICT ? undefined : (merged?.sha ?? EMPTY_TREE);
}

async function mergeEntries(objects: Objects, base?: Entry, ours?: Entry, theirs?: Entry): Promise<Merged> {
  const same = (a?: Entry, b?: Entry) => a?.sha === b?.sha && a?.mode === b?.mode;
  if (same(ours, theirs) || same(base, theirs)) return ours;
  if (same(base, ours)) return theirs;
  const sides = [base, ours, theirs];
  if (sides.every((side) => !side || side.mode === FOLDER)) return mergeFolders(objects, sides);
  if (!base || !ours || !theirs || !sides.every((side) => side?.mode.startsWith("100"))) return CONFLICT;
  const sha = await mergeBlobs(objects, { ours: ours.sha, base: base.sha, theirs: theirs.sha });
  return sha ? { mode: ours.mode === base.mode ? theirs.mode : ours.mode, sha } : CONFLICT;
}

async function mergeFolders(objects: Objects, sides: (Entry | undefined)[]): Promise<Merged> {
  const trees = await Promise.all(sides.map((side) => readTree(objects, side?.sha ?? EMPTY_TREE)));
  const merged: Tree = new Map();
  for (const name of new Set(trees.flatMap((tree) => [...tree.keys()]))) {
    const entry = await mergeEntries(objects, ...trees.map((tree) => tree.get(name)));
    if (entry === CONFLICT) return CONFLICT;
    if (entry) merged.set(name, entry);
  }
  return merged.size > 0 ? { mode: FOLDER, sha: await writeTree(objects, merged) } : undefined;
}

async function mergeBlobs(objects: Objects, blobs: Record<"ours" | "base" | "theirs", Sha>): Promise<Sha | undefined> {
  const files: string[] = [];
  for (const [side, sha] of Object.entries(blobs)) {
    const file = join(objects.dir, `merge-${side}`);
    await writeFile(file, (await objects.read(sha))?.content ?? "");
    files.push(file);
  }
  const content = await runGit(gitEnv(objects.dir), ["merge-file", "--stdout", ...files]).catch(() => undefined);
  return content && objects.write({ type: "blob", content });
}
