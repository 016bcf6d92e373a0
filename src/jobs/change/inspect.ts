import type { Clone } from "../../git/clones.ts";
import { type FileRefusal, readTextFiles, refusal } from "../../git/files.ts";
import type { FileChange, Sha } from "../../git/objects.ts";
import { covers } from "../../plan/planned-files.ts";
import { isLockFile, isNamedAsTest, isTestFile, isWorkflow } from "../../proof/file-kinds.ts";
import { type Finding, weakened } from "../../proof/finding.ts";
import { judgeChange, leftUndone, outOfReach, rootManifests, strayFiles } from "../../proof/judge-change.ts";
import type { ChangeJob } from "../../run/job.ts";
import type { Changed } from "../../run/result.ts";
import type { Workspace } from "../../sandbox/sandbox.ts";
import type { JobContext } from "../context.ts";
import { type Merge, refuseMarkers, sidesOf } from "../merge.ts";
import { readChange } from "../proof/read-change.ts";

const MAX_DIFF_BYTES = 12_000;

/** One attempt's work. */
export type Work = {
  workspace: Workspace;
  /** What its patch is made against: the head, or the start of its `merge`. */
  from: Sha;
  /** `from`, with what the task's Setup changed or the reviewer added, which is not the model's doing. */
  afterSetup: Sha;
  merge?: Merge;
};

type Frozen = { kind: "patch"; patch: Buffer; tree: Sha };
export type Inspected = { kind: "inspected"; patch: Buffer; strays: string[] } & Pick<
  Changed,
  "tree" | "findings" | "paths" | "lines" | "diff"
>;

/** The workspace as a patch, and the tree that the server's own git makes of it. Only that tree is trusted. */
export async function freeze(workspace: Workspace, clone: Clone, base: Sha): Promise<Frozen | FileRefusal> {
  const frozen = await workspace.freeze(base);
  if (frozen.kind === "refused") return frozen;
  const applied = await clone.apply(frozen.patch, base);
  if (applied.kind === "conflict") return refusal(`The change to ${applied.paths.join(", ")} does not apply.`);
  return applied.kind === "refused" ? applied : { ...frozen, tree: applied.tree };
}

/** Freezes and judges the work. `disputes`: the model disputes one of the review's defects. */
export async function inspect(
  job: ChangeJob,
  context: JobContext,
  work: Work,
  disputes = false,
): Promise<Inspected | FileRefusal> {
  const { workspace, from, afterSetup, merge } = work;
  const { clone } = context;
  const frozen = await freeze(workspace, clone, from);
  if (frozen.kind === "refused") return frozen;
  const unresolved = merge && (await refuseMarkers(clone, merge, frozen.tree));
  if (unresolved) return unresolved;

  const changes = await clone.changes(from, frozen.tree);
  // Work that only undoes the Setup has changed nothing.
  const own = afterSetup === from || changes.length === 0 ? changes : await clone.changes(afterSetup, frozen.tree);
  const written = changes.filter(({ status }) => status !== "deleted").map(({ path }) => path);
  const undone = job.assignment.kind === "task" && own.length > 0 ? leftUndone(job.files, changes) : [];
  const unreachable = (await clone.unsupported(frozen.tree, written)).map(outOfReach);
  const isRepair = job.assignment.kind === "defects";
  const judged = isRepair
    ? await judgeRepair(job, context, { changes, own, given: await clone.changes(job.commit, afterSetup), disputes })
    : await (merge ? judgeResolution(job, context, merge, frozen.tree) : judge(job, context, changes, own));
  const withoutLockFiles = changes.filter(({ path }) => !isLockFile(path));
  return {
    ...frozen,
    kind: "inspected",
    findings: [...unreachable, ...judged, ...undone],
    paths: changes.map(({ path }) => path),
    lines: withoutLockFiles.reduce((sum, file) => sum + file.linesAdded + file.linesRemoved, 0),
    diff: await clone.diff(afterSetup, frozen.tree, MAX_DIFF_BYTES),
    strays: strayFiles(job.files, isRepair ? changes : own),
  };
}

/** Keeping one side as it is can be the right resolution, so it does not count as no change. */
async function judgeResolution(job: ChangeJob, context: JobContext, merge: Merge, tree: Sha): Promise<Finding[]> {
  const findings = new Map<string, Finding>();
  for (const side of await sidesOf(context, merge)) {
    const changes = await context.clone.changes(side, tree);
    for (const finding of await judge(job, context, changes, changes)) findings.set(finding.message, finding);
  }
  return [...findings.values()].filter(({ kind }) => kind !== "unchanged");
}

/** `given` are the reviewer's files. */
type Repair = { changes: FileChange[]; own: FileChange[]; given: FileChange[]; disputes: boolean };

/** The reviewer's files are committed too, so they are judged with the rest. Only a dispute may take its tests away. */
async function judgeRepair(
  job: ChangeJob,
  context: JobContext,
  { changes, own, given, disputes }: Repair,
): Promise<Finding[]> {
  const isGiven = ({ path }: FileChange): boolean => given.some((each) => each.path === path);
  if (own.every(isGiven)) return judge(job, context, [], []);
  const commands = job.assignment.kind === "defects" ? job.assignment.defects.map(({ run }) => run.command) : [];
  const bent = own
    .filter((change) => isGiven(change) && !(disputes && change.linesAdded === 0))
    .filter(({ path }) => isNamedAsTest(path) || commands.some((command) => command.includes(path)))
    .map(({ path }) => weakened(path, null, "holds the reviewer's test, and was edited."));
  const findings = await judge(job, context, changes, changes);
  const isReviewersTest = (path: string): boolean => isTestFile(path) && given.some((each) => each.path === path);
  return [...findings.filter((finding) => finding.kind !== "deviation" || !isReviewersTest(finding.path)), ...bent];
}

/** `own` is the model's part of `changes`. */
async function judge(
  job: ChangeJob,
  context: JobContext,
  changes: FileChange[],
  own: FileChange[],
): Promise<Finding[]> {
  const { clone, settings } = context;
  // Not even Setup may touch the plan or a workflow.
  const offLimits = changes.filter(
    ({ path }) => (path === job.planPath || isWorkflow(path)) && !own.some((change) => change.path === path),
  );
  // As in an upgrade, where the task lists nothing but what its Setup changes.
  const setupDidItAll =
    changes.length > 0 &&
    own.length + offLimits.length === 0 &&
    job.files.every((file) => changes.some(({ path }) => covers(file, path)));
  if (setupDidItAll) return [];

  return judgeChange({
    changes: await readChange(clone, [...own, ...offLimits]),
    listed: job.files,
    breaks: job.breaks ?? [],
    planPath: job.planPath,
    protectedPaths: settings.protectedPaths,
    commands: job.commands,
    manifests: await readTextFiles(clone.files(job.commit), rootManifests),
  });
}
