import { isUtf8 } from "node:buffer";
import type { Clone } from "../../git/clones.ts";
import { type FileRefusal, maxFileBytes, readTextFiles, refusal } from "../../git/files.ts";
import { type FileChange, type Sha, SUBMODULE_MODE } from "../../git/objects.ts";
import { covers } from "../../plan/planned-files.ts";
import { isLockFile, isWorkflow } from "../../proof/file-kinds.ts";
import type { Finding, JudgedFile } from "../../proof/finding.ts";
import { judgeChange, leftUndone, outOfReach, rootManifests } from "../../proof/judge-change.ts";
import type { ChangeJob } from "../../run/job.ts";
import type { Changed } from "../../run/result.ts";
import type { Workspace } from "../../sandbox/sandbox.ts";
import type { JobContext } from "../context.ts";

const MAX_DIFF_BYTES = 12_000;

/** One attempt's work. `afterSetup` is the head with what the task's Setup changed, which is not the model's doing. */
export type Work = { workspace: Workspace; afterSetup: Sha };

type Frozen = { kind: "patch"; patch: Buffer; tree: Sha };
export type Inspected = { kind: "inspected"; patch: Buffer } & Pick<Changed, "findings" | "paths" | "lines" | "diff">;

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
  const findings = [...unreachable, ...(await judge(job, context, changes, own)), ...undone];
  const withoutLockFiles = changes.filter(({ path }) => !isLockFile(path));
  const lines = withoutLockFiles.reduce((sum, file) => sum + file.linesAdded + file.linesRemoved, 0);
  const diff = await clone.diff(afterSetup, frozen.tree, MAX_DIFF_BYTES);
  return { kind: "inspected", patch: frozen.patch, findings, paths: changes.map(({ path }) => path), lines, diff };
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

  const judged: JudgedFile[] = [];
  for (const change of [...own, ...offLimits]) {
    const before = await textOf(clone, change, change.oldBlob);
    judged.push({ ...change, before, after: await textOf(clone, change, change.newBlob) });
  }
  return judgeChange({
    changes: judged,
    listed: job.files,
    planPath: job.planPath,
    protectedPaths: settings.protectedPaths,
    commands: job.commands,
    manifests: await readTextFiles(clone.files(job.commit), rootManifests),
  });
}

/** Read leniently, so that a stray byte cannot hide a test file's changes from the rules. */
async function textOf(clone: Clone, { mode }: FileChange, blob: Sha | null): Promise<string | null> {
  if (blob === null || mode === SUBMODULE_MODE) return null;
  const bytes = await clone.readBlob(blob);
  return bytes.length > maxFileBytes || (bytes.includes(0) && !isUtf8(bytes)) ? null : bytes.toString();
}
