import type { Reuse } from "../plan.ts";
import { isGlob, matcherFor } from "../planned-files.ts";
import { quoted, type Report } from "../problems.ts";
import type { LocatedTask } from "../read/tasks.ts";
import { dependentsOf } from "../task-order.ts";

/** Tasks with no order between them run side by side, and would collide on a file that they share. */
export function checkSharedFiles(tasks: readonly LocatedTask[], report: Report): void {
  const all = tasks.map((task) => ({
    id: task.id,
    dependents: dependentsOf(tasks, task.id),
    files: task.locatedFiles.map((file) => ({ ...file, covers: matcherFor(file) })),
  }));
  for (const [index, task] of all.entries()) {
    for (const other of all.slice(0, index)) {
      if (other.id === task.id || other.dependents.includes(task.id) || task.dependents.includes(other.id)) continue;
      for (const file of task.files) {
        const shared = other.files.find((theirs) => theirs.covers(file.path) || file.covers(theirs.path));
        if (!shared) continue;
        const path = quoted(isGlob(file.path) ? shared.path : file.path);
        report.warning(file.line, `${other.id} and ${task.id} both change ${path}. Make one depend on the other.`);
      }
    }
  }
}

export function checkTaskPathsExist(tasks: readonly LocatedTask[], paths: readonly string[], report: Report): void {
  for (const [index, task] of tasks.entries()) {
    const dependents = dependentsOf(tasks, task.id);
    const earlier = tasks.filter((other, otherIndex) =>
      otherIndex <= index ? !dependents.includes(other.id) : dependentsOf(tasks, other.id).includes(task.id),
    );
    const available = [...paths, ...createdBy(earlier)];
    for (const file of task.locatedFiles) {
      if (file.action === "create" || available.some(matcherFor(file))) continue;
      const advice = available.some((path) => path.startsWith(`${file.path}/`))
        ? 'is a directory. Name each file, or use a glob with "Edit:".'
        : "is not in the repository, and no earlier task creates it. Check the path.";
      report.warning(file.line, `${quoted(file.path)} ${advice}`);
    }
  }
}

/** What is reused may be a file, a directory or a glob. */
export function checkReusedPathsExist(
  reuse: readonly Reuse[],
  tasks: readonly LocatedTask[],
  paths: readonly string[],
  report: Report,
): void {
  const available = [...paths, ...createdBy(tasks)];
  for (const { path, line } of reuse) {
    const matches = matcherFor({ action: "edit", path });
    const directory = path.endsWith("/") ? path : `${path}/`;
    if (available.some((candidate) => matches(candidate) || candidate.startsWith(directory))) continue;
    report.warning(line, `${quoted(path)} is not in the repository, and no task creates it. Check the path.`);
  }
}

function createdBy(tasks: readonly LocatedTask[]): string[] {
  return tasks.flatMap((task) => task.files.filter((file) => file.action === "create").map((file) => file.path));
}
