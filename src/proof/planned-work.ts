import type { FileChange, UnsupportedPath } from "../git/objects.ts";
import type { PlannedFile } from "../plan/plan.ts";
import { covers } from "../plan/planned-files.ts";
import type { Finding } from "./finding.ts";
import { quoted } from "./judged-file.ts";

/** A command such as `npm test` passes just as well when the planned work, or its test, was never written. */
export function leftUndone(planned: PlannedFile[], changes: FileChange[]): Finding[] {
  if (!changes.some(({ path }) => planned.some((file) => covers(file, path)))) {
    return [{ kind: "unchanged", message: "No file that the task lists changed, so passing commands prove nothing." }];
  }
  return planned
    .filter(({ action, path }) => action !== "edit" && !changes.some((change) => change.path === path))
    .map(({ action, path }) => ({
      kind: "deviation",
      path,
      message: `The plan says to ${action} ${quoted(path)}, but the change does not touch it.`,
    }));
}

const where = { submodule: "lies in a submodule", lfs: "is stored with Git LFS" };

/** A commit would leave out what is in a submodule, and hold the bytes themselves where LFS expects a pointer. */
export function outOfReach({ path, reason }: UnsupportedPath): Finding {
  const message = `${quoted(path)} ${where[reason]}, so the app cannot change it. A person must.`;
  return { kind: "forbidden", path, message };
}
