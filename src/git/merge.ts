import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { BaseToMerge, Sha } from "./objects.ts";
import { commitTree } from "./patches.ts";
import { causeOf, checkedSha, gitSha, records, tryGit } from "./run-git.ts";

/** `commit` exists in the clone only, on top of the head. Its conflicts are marked in its files. */
export type Merged = { commit: Sha; conflicts: string[] };

export const sides = ["pull-request", "base"] as const;
export type Side = (typeof sides)[number];

export class GitTooOld extends Error {}

/** Git's automatic merge. The three commits must have been fetched; the history between them need not be. */
export async function mergeBase(gitDir: string, head: Sha, { commit, since }: BaseToMerge): Promise<Merged> {
  const treeOf = (of: Sha): Promise<Sha> => gitSha(gitDir, ["rev-parse", `${checkedSha(of)}^{tree}`]);
  const root = await commitTree(gitDir, await treeOf(since), null);
  // The markers name each side by its ref, so a directory of its own gives two refs to the clone's objects.
  const refs = await mkdtemp(join(tmpdir(), "planfirst-merge-"));
  try {
    await mkdir(join(refs, "refs/heads"), { recursive: true });
    await writeFile(join(refs, "HEAD"), "ref: refs/heads/none\n");
    for (const [index, tip] of [head, commit].entries()) {
      await writeFile(join(refs, `refs/heads/${sides[index]}`), await commitTree(gitDir, await treeOf(tip), root));
    }
    const settings = ["core.bare=true", "core.abbrev=40", "merge.conflictStyle=diff3", "merge.directoryRenames=false"];
    const args = [
      ...settings.flatMap((each) => ["-c", each]),
      "merge-tree",
      "--write-tree",
      "-z",
      "--name-only",
      "--no-messages",
    ];
    const output = await tryGit(refs, [...args, ...sides], { env: { GIT_OBJECT_DIRECTORY: join(gitDir, "objects") } });
    if (output.exitCode === 129)
      throw new GitTooOld("Merging the base needs git 2.38 or newer on the server. Upgrade it, or merge by hand.");
    const [tree, ...conflicts] = records(output.stdout);
    if (!tree) throw new Error(`git merge-tree failed: ${causeOf(output)}`);
    return { commit: await commitTree(gitDir, checkedSha(tree), head), conflicts: [...new Set(conflicts)] };
  } finally {
    await rm(refs, { recursive: true, force: true });
  }
}

const conflict = /^<{7} pull-request\b.*\r?\n([\s\S]*?)^\|{7} .*\r?\n[\s\S]*?^={7}\r?\n([\s\S]*?)^>{7} base\b.*\r?\n/gm;

/** The text with every conflict settled for one side. */
export function keepSide(text: string, side: Side): string {
  return text.replace(conflict, side === "pull-request" ? "$1" : "$2");
}

export function hasConflictMarker(text: string): boolean {
  return /^(?:<{7} pull-request\b|\|{7} [0-9a-f]{40}|>{7} base\b)/m.test(text);
}
