import type { BaseToMerge, Sha } from "../../git/objects.ts";
import type { ChangeJob } from "../../run/job.ts";
import type { Changed } from "../../run/result.ts";
import { listed } from "../../text/wording.ts";
import { applyStored, nullIfSetupFailed, onCleanCheckout } from "../checkout.ts";
import type { JobContext } from "../context.ts";
import { beginMerge, type Merge, withFilesOf, withLockFiles } from "../merge.ts";
import { letModelWork, nothingChanged } from "./change.ts";

/** One attempt at merging the base. What git and the lock files' tools can do is done without a model. */
export async function resolveConflicts(job: ChangeJob, base: BaseToMerge, context: JobContext): Promise<Changed> {
  const { clone, patches } = context;
  const merge = await beginMerge(clone, job.commit, base);
  const needsModel = merge.conflicts.length > merge.lockFiles.length || job.earlier.length > 0 || job.hint !== null;
  const change = needsModel ? await letModelResolve(job, merge, context) : nothingChanged(job);
  const merged = { ...change, patch: { ...change.patch, merge: base }, conflicts: merge.conflicts };

  const applied = await clone.apply(needsModel ? await patches.load(job.key) : Buffer.alloc(0), merge.start);
  if (applied.kind !== "applied") throw new Error("A resolution does not apply to the merge that it was made for.");
  const result = change.gaveUp === null ? await withLockFiles(context, merge, applied.commit) : applied.commit;
  const commit = typeof result === "string" ? result : applied.commit;
  await patches.save(job.key, await clone.patch(merge.commit, commit));
  if (typeof result !== "string") return { ...merged, gaveUp: result.reason };
  const note =
    merge.lockFiles.length > 0 && `The app had ${listed(merge.lockFiles)} written again from the merged manifests.`;
  return { ...merged, tree: await clone.treeOf(commit), summary: [change.summary, note].filter(Boolean).join(" ") };
}

async function letModelResolve(job: ChangeJob, merge: Merge, context: JobContext): Promise<Changed> {
  const { clone, timeLimitMs: timeoutMs } = context;
  const last = job.continues ? job.earlier.at(-1)?.change : undefined;
  const applied = last && (await applyStored(context, last.patch, job.commit));
  const continued = applied?.kind === "applied";

  async function workAfterSetupOf(commit: Sha): Promise<Changed> {
    const added = (await clone.changes(commit, merge.start)).filter(({ status }) => status === "added");
    return onCleanCheckout(
      context,
      commit,
      async (workspace) => {
        await workspace.restore(continued ? applied.tree : merge.start);
        await workspace.run(`git reset --quiet --intent-to-add ${merge.start}`, { timeoutMs });
        const start = { workspace, continued, from: merge.start, afterSetup: merge.start, setupPatch: null, merge };
        return letModelWork(job, context, start);
      },
      added.map(({ path }) => path),
    );
  }
  // Setup cannot read a manifest with conflict markers in it.
  const readable = await withFilesOf(clone, merge.start, merge.base, merge.conflicts);
  return (await workAfterSetupOf(readable).catch(nullIfSetupFailed)) ?? workAfterSetupOf(job.commit);
}
