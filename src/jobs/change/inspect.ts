import type { Clone } from "../../git/clones.ts";
import { type FileRefusal, readTextFiles, refusal } from "../../git/files.ts";
import type { FileChange, Sha } from "../../git/objects.ts";
import { covers } from "../../plan/planned-files.ts";
import { isLockFile, isWorkflow } from "../../proof/file-kinds.ts";
import { type Finding, weakened } from "../../proof/finding.ts";
import { judgeChange, leftUndone, outOfReach, rootManifests, strayFiles } from "../../proof/judge-change.ts";
import type { ChangeJob } from "../../run/job.ts";
import type { Changed } from "../../run/result.ts";
import type { Workspace } from "../../sandbox/sandbox.ts";
import type { JobContext } from "../context.ts";
import { readChange } from "../proof/read-change.ts";

const MAX_DIFF_BYTES = 12_000;

/** One attempt's work. `afterSetup` is the head with what the task's Setup changed or the reviewer added, which is not the model's doing. */
export type Work = { workspace: Workspace; afterSetup: Sha };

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

/** Freezes and judges the work. */
export async function inspect(job: ChangeJob, context: JobContext, work: Work): Promise<Inspected | FileRefusal> {
  const { workspace, afterSetup } = work;
  const { clone } = context;
  const frozen = await freeze(workspace, clone, job.commit);
  if (frozen.kind === "refused") return frozen;

  const changes = await clone.changes(job.commit, frozen.tree);
  // Work that only undoes the Setup has changed nothing.
  const own =
    afterSetup === job.commit || changes.length === 0 ? changes : await clone.changes(afterSetup, frozen.tree);
  const written = changes.filter(({ status }) => status !== "deleted").map(({ path }) => path);
  const undone = job.assignment.kind === "task" && own.length > 0 ? leftUndone(job.files, changes) : [];
  const unreachable = (await clone.unsupported(frozen.tree, written)).map(outOfReach);
  const given = job.assignment.kind === "defects" ? await clone.changes(job.commit, afterSetup) : [];
  const findings = [...unreachable, ...(await judge(job, context, changes, own, given)), ...undone];
  const withoutLockFiles = changes.filter(({ path }) => !isLockFile(path));
  const lines = withoutLockFiles.reduce((sum, file) => sum + file.linesAdded + file.linesRemoved, 0);
  const diff = await clone.diff(afterSetup, frozen.tree, MAX_DIFF_BYTES);
  const paths = changes.map(({ path }) => path);
  const strays = strayFiles(job.files, own);
  return { kind: "inspected", patch: frozen.patch, tree: frozen.tree, findings, paths, lines, diff, strays };
}

/** `own` is the model's part of `changes`, and `given` are the reviewer's tests. */
async function judge(
  job: ChangeJob,
  context: JobContext,
  changes: FileChange[],
  own: FileChange[],
  given: FileChange[],
): Promise<Finding[]> {
  const { clone, settings } = context;
  // Not even Setup may touch the plan or a workflow.
  const offLimits = changes.filter(
    ({ path }) => (path === job.planPath || isWorkflow(path)) && !own.some((change) => change.path === path),
  );
  // As in an upgrade, where the task lists nothing but what its Setup changes.
  const setupDidItAll =
    given.length === 0 &&
    changes.length > 0 &&
    own.length + offLimits.length === 0 &&
    job.files.every((file) => changes.some(({ path }) => covers(file, path)));
  if (setupDidItAll) return [];

  // The reviewer's tests are held to their commands, and those of a disputed defect are meant to be deleted.
  const isGiven = ({ path }: FileChange): boolean => given.some((each) => each.path === path);
  const bent = own.filter((change) => isGiven(change) && change.status === "modified" && change.linesAdded > 0);
  const findings = judgeChange({
    changes: await readChange(clone, [...own.filter((change) => !isGiven(change)), ...offLimits]),
    listed: job.files,
    breaks: job.breaks ?? [],
    planPath: job.planPath,
    protectedPaths: settings.protectedPaths,
    commands: job.commands,
    manifests: await readTextFiles(clone.files(job.commit), rootManifests),
  });
  return [...findings, ...bent.map(({ path }) => weakened(path, null, "holds the reviewer's test, and was edited."))];
}
