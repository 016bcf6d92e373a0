import type { Clone } from "../git/clones.ts";
import type { Sha } from "../git/objects.ts";

type BranchAt = { base?: Sha; commit: Sha; planPath: string };

/** What the pull request changes, for a model that has the plan already. */
export async function diffWithoutPlan(branch: BranchAt, clone: Clone, maxBytes: number): Promise<string> {
  const { commit, base = commit, planPath } = branch;
  const plan = (await clone.changes(base, commit)).filter(({ path }) => path === planPath);
  return clone.diff(await clone.withChanges(base, plan), commit, maxBytes);
}
