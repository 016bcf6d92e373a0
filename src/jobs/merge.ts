import type { Clone } from "../git/clones.ts";
import { type FileRefusal, readTextFiles, refusal } from "../git/files.ts";
import { hasConflictMarker, keepSide, type Merged, sides } from "../git/merge.ts";
import { type BaseToMerge, type FileChange, type Sha, SUBMODULE_MODE } from "../git/objects.ts";
import { lockCommand } from "../project/lock-files.ts";
import { passed } from "../run/command-result.ts";
import type { TryMergeJob } from "../run/job.ts";
import type { MergeTried } from "../run/result.ts";
import { keepEnd } from "../text/cut.ts";
import { listed } from "../text/wording.ts";
import { automaticMerge, onCleanCheckout } from "./checkout.ts";
import { type JobContext, JobFault } from "./context.ts";
import { withTexts } from "./proof/trial.ts";

/** Needs neither a model nor a sandbox, and writes nothing to the forge. */
export async function tryMerge(
  { head, merge, begun, required }: TryMergeJob,
  { clone }: JobContext,
): Promise<MergeTried> {
  async function trial(base: BaseToMerge): Promise<MergeTried> {
    const conflicts = await conflictsWith(clone, head, base);
    const bothChanged = await changedOnBothSides(clone, head, base, conflicts);
    const hasBinary = bothChanged.some(
      ({ path, linesAdded, linesRemoved }) => linesAdded + linesRemoved === 0 && !lockCommand(path),
    );
    return { kind: "merge-tried", head, merge: base, conflicts, hasBinary, required };
  }
  const now = await trial(merge);
  const isNeeded = required || now.conflicts.length > 0;
  // A merge that is under way goes on while the base only grows, or a busy base would start it over for ever.
  return isNeeded && begun && (await clone.isAncestor(begun, merge.commit)) ? trial({ ...merge, commit: begun }) : now;
}

/** A git that is too old to merge can still tell whether the base's changes apply. */
async function conflictsWith(clone: Clone, head: Sha, base: BaseToMerge): Promise<string[]> {
  try {
    return (await automaticMerge(clone, head, base)).conflicts;
  } catch (error) {
    if (!(error instanceof JobFault)) throw error;
    const applied = await clone.apply(await clone.patch(base.since, base.commit), head);
    if (applied.kind === "refused") throw error;
    return applied.kind === "conflict" ? applied.paths : [];
  }
}

/** Those of the conflicts that are not over a deletion or a rename. */
async function changedOnBothSides(
  clone: Clone,
  head: Sha,
  base: BaseToMerge,
  conflicts: string[],
): Promise<FileChange[]> {
  if (conflicts.length === 0) return [];
  const changes = await clone.changes(head, base.commit);
  return changes.filter(({ path, status }) => status === "modified" && conflicts.includes(path));
}

/** `start` is the automatic merge with the base's version of each of `lockFiles`, which conflict too. */
export type Merge = Merged & { base: Sha; start: Sha; lockFiles: string[] };

export async function beginMerge(clone: Clone, head: Sha, base: BaseToMerge): Promise<Merge> {
  const merged = await automaticMerge(clone, head, base);
  const lockFiles = (await changedOnBothSides(clone, head, base, merged.conflicts))
    .map(({ path }) => path)
    .filter(lockCommand);
  return {
    ...merged,
    base: base.commit,
    lockFiles,
    start: await withFilesOf(clone, merged.commit, base.commit, lockFiles),
  };
}

/** A commit in the clone alone: `onto`, with `paths` as they are in `source`. */
export async function withFilesOf(clone: Clone, onto: Sha, source: Sha, paths: string[]): Promise<Sha> {
  const changes = (await clone.changes(onto, source)).filter(({ path }) => paths.includes(path));
  return changes.length > 0 ? clone.withChanges(onto, changes) : onto;
}

/**
 * The automatic merge with its conflicts settled for each side in turn. A resolution is judged against both, so that it
 * can drop the tests of neither, and answers for nothing that git merged by itself.
 */
export async function sidesOf(context: JobContext, { start, conflicts }: Merge): Promise<Sha[]> {
  const marked = Object.entries(await readTextFiles(context.clone.files(start), conflicts)).filter(([, text]) =>
    hasConflictMarker(text),
  );
  const settled = sides.map((side) => marked.map(([path, text]) => ({ path, text: keepSide(text, side) })));
  return [...new Set(await Promise.all(settled.map((texts) => withTexts(context, start, texts))))];
}

/** Reads bytes, since git marks conflicts in any encoding. */
export async function refuseMarkers(clone: Clone, { base, conflicts }: Merge, tree: Sha): Promise<FileRefusal | null> {
  const marked: string[] = [];
  for (const { path, mode, newBlob } of await clone.changes(base, tree)) {
    if (!newBlob || mode === SUBMODULE_MODE || !conflicts.includes(path)) continue;
    if (hasConflictMarker((await clone.readBlob(newBlob)).toString("latin1"))) marked.push(path);
  }
  return marked.length > 0 ? refusal(`Conflict markers are left in ${listed(marked)}.`) : null;
}

/** Has each lock file that conflicts written again by its own tool, from the manifests of `resolved`. */
export async function withLockFiles(context: JobContext, merge: Merge, resolved: Sha): Promise<Sha | FileRefusal> {
  const { clone, timeLimitMs: timeoutMs } = context;
  if (merge.lockFiles.length === 0) return resolved;
  // The base's setup brings the tools. That of the merge cannot pass before its lock files are right.
  return onCleanCheckout(
    context,
    merge.base,
    async (workspace) => {
      await workspace.restore(await withFilesOf(clone, resolved, merge.base, merge.lockFiles));
      for (const command of new Set(merge.lockFiles.flatMap((path) => lockCommand(path) ?? []))) {
        const run = await workspace.run(command, { timeoutMs, network: true });
        if (!passed(run))
          return refusal(`\`${command}\` could not write the lock file again: ${keepEnd(run.output, 1_500)}`);
      }
      const frozen = await workspace.freeze(resolved);
      const applied = frozen.kind === "patch" ? await clone.apply(frozen.patch, resolved) : frozen;
      if (applied.kind === "applied") return withFilesOf(clone, resolved, applied.commit, merge.lockFiles);
      return applied.kind === "refused" ? applied : refusal("The new lock file could not be recorded.");
    },
    merge.lockFiles,
  );
}
