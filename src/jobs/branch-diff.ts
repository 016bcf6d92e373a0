import type { Clone } from "../git/clones.ts";
import type { BaseToMerge, Sha } from "../git/objects.ts";
import { lockCommand } from "../project/lock-files.ts";

type BranchAt = { base?: Sha; commit: Sha; planPath: string };

/** What the base has done to the files that conflict or, if none does, to all. */
export async function changesOnBase(
  { merge, conflicts }: { merge: BaseToMerge; conflicts: string[] },
  clone: Clone,
  maxBytes: number,
): Promise<string> {
  const all = (await clone.changes(merge.since, merge.commit)).filter(({ path }) => !lockCommand(path));
  const conflicting = all.filter(({ path }) => conflicts.includes(path));
  return clone.diff(
    merge.since,
    await clone.withChanges(merge.since, conflicting.length > 0 ? conflicting : all),
    maxBytes,
  );
}

/** What the pull request changes, for a model that has the plan already. */
export async function diffWithoutPlan(branch: BranchAt, clone: Clone, maxBytes: number): Promise<string> {
  const { commit, base = commit, planPath } = branch;
  const plan = (await clone.changes(base, commit)).filter(({ path }) => path === planPath);
  return clone.diff(await clone.withChanges(base, plan), commit, maxBytes);
}
