import type { Written } from "../git/branch-writer.ts";
import type { Sha } from "../git/objects.ts";
import type { Applied } from "../git/patches.ts";
import type { CatchUpJob, LandJob } from "../run/job.ts";
import type { Outcome } from "../run/result.ts";
import { applyStored } from "./checkout.ts";
import { type JobContext, JobFault, TemporaryFault } from "./context.ts";

// The only code that moves a run's branch.

/** Null if the branch is no longer where the commit was meant to go. */
export async function land(job: LandJob, context: JobContext): Promise<Outcome | null> {
  const { branch } = context;
  const change = job.change.kind === "patch" ? job.change.patch.id : job.change.id;

  const noted = await context.notedCommit();
  let commit = noted;
  if (commit === null) {
    const applied = await apply(job, context);
    if (applied.kind === "conflict" && job.createsBranch) {
      throw new JobFault(
        `The default branch has got a file named ${applied.paths.join(", ")} meanwhile. Delete it there.`,
      );
    }
    if (applied.kind === "conflict") return { kind: "conflict", change, paths: applied.paths };
    if (applied.kind === "refused") throw new JobFault(`The change cannot be committed. ${applied.reason}`);
    commit = await makeCommit(job, context, applied.tree);
    await context.noteCommit({ kind: "committed", change, onto: job.onto, commit });
  }

  const isThere = commit === job.onto || (noted !== null && (await hasLanded(context, noted, job.onto)));
  if (isThere) return { kind: "landed", commit };
  if (!(await context.isWanted())) return null;

  // No read comes first, since it could lag. These writes themselves are refused if the branch is not as expected.
  const moved = await (job.createsBranch ? branch.create(commit) : branch.fastForward(job.onto, commit));
  const head = moved.kind === "done" ? commit : await branch.head();
  if (head === commit) return { kind: "landed", commit };
  if (job.createsBranch && head !== null) {
    throw new JobFault("Someone else has created this run's branch. Delete that branch, or quit and start again.");
  }
  if (job.createsBranch || head === job.onto) accepted(moved);
  return null;
}

/** Before an interruption this job may have moved the branch, and a person may have force-pushed the commit away since. */
async function hasLanded({ branch, waitOutLag }: JobContext, commit: Sha, onto: Sha): Promise<boolean> {
  if ((await branch.head()) === commit) return true;
  await waitOutLag();
  return (await branch.head()) === commit || branch.wasForcedOff(commit, onto);
}

async function apply({ change, onto }: LandJob, context: JobContext): Promise<Applied> {
  if (change.kind === "patch") return applyStored(context, change.patch, onto);
  const { clone } = context;
  await clone.fetch(onto);
  return clone.apply(await clone.patchFile(onto, change.path, null), onto);
}

async function makeCommit(job: LandJob, { clone, branch }: JobContext, tree: Sha): Promise<Sha> {
  const { change, onto, message, verifiedTree } = job;
  if (verifiedTree !== null && tree !== verifiedTree) {
    throw new Error(`Tree ${tree} is not the verified ${verifiedTree}.`);
  }
  const merged = change.kind === "patch" ? change.patch.merge?.commit : undefined;
  // A merge is built on the base's tree, so that only the pull request's own files are sent.
  const changes = await clone.changes(merged ?? onto, tree);
  // A person has pushed the very same change.
  if (changes.length === 0 && !merged) return onto;

  const files = changes.map(({ path, mode, newBlob }) => ({ path, mode, blob: newBlob, read: clone.readBlob }));
  const parentTree = await clone.treeOf(merged ?? onto);
  const made = accepted(await branch.commit({ parent: onto, merged, parentTree, message, files }));
  if (made.tree !== tree) throw new Error(`GitHub made tree ${made.tree} of a change whose tree is ${tree}.`);
  if (made.object) await clone.adopt(made.commit, made.object);
  return made.commit;
}

function accepted<T>(written: Written<T>): T {
  if (written.kind === "done") return written.value;
  throw new (written.final ? JobFault : TemporaryFault)(`GitHub refused the app's commit: ${written.reason}`);
}

/** If GitHub cannot merge the base, the work goes on without it. */
export async function catchUp({ baseBranch }: CatchUpJob, context: JobContext): Promise<Outcome | null> {
  if (!(await context.isWanted())) return null;
  let merged = await context.branch.merge(baseBranch);
  if (merged.kind === "refused" && !merged.final) {
    await context.waitOutLag();
    merged = await context.branch.merge(baseBranch);
  }
  return merged.kind === "done"
    ? { kind: "caught-up", commit: merged.value, refusal: null }
    : { kind: "caught-up", commit: null, refusal: merged.reason };
}
