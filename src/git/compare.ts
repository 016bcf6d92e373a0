import type { FileChange, Sha } from "./objects.ts";
import { records } from "./output.ts";
import { git, gitFailure, tryGit } from "./run-git.ts";

export async function listChanges(gitDir: string, from: Sha, to: Sha): Promise<FileChange[]> {
  const fields = records(await git(gitDir, ["diff-tree", "-r", "-z", "--no-renames", "--raw", "--numstat", from, to]));
  // Git prints a summary and a path for every change, and then the line counts of each in the same order.
  const count = fields.length / 3;
  return fields
    .slice(2 * count)
    .map((lineCounts, index) => parseChange(fields[2 * index] ?? "", fields[2 * index + 1] ?? "", lineCounts));
}

function parseChange(summary: string, path: string, lineCounts: string): FileChange {
  const [oldMode = "", newMode = "", oldBlob = "", newBlob = "", letter] = summary.slice(1).split(" ");
  const [added, removed] = lineCounts.split("\t");
  const status = letter === "A" ? "added" : letter === "D" ? "deleted" : "modified";
  return {
    path,
    status,
    mode: status === "deleted" ? oldMode : newMode,
    oldBlob: status === "added" ? null : oldBlob,
    newBlob: status === "deleted" ? null : newBlob,
    linesAdded: added === "-" ? 0 : Number(added),
    linesRemoved: removed === "-" ? 0 : Number(removed),
  };
}

export async function readableDiff(gitDir: string, from: Sha, to: Sha, maxBytes: number): Promise<string> {
  const args = ["-c", "core.quotePath=false", "diff-tree", "--patch", "--abbrev", "--no-renames", from, to];
  const output = await tryGit(gitDir, args, { maxBytes: maxBytes + 1 });
  if (output.exitCode !== 0 && !output.cut) throw gitFailure(args, output);
  if (output.stdout.length <= maxBytes) return output.stdout.toString();
  const wholeLines = output.stdout.subarray(0, maxBytes).lastIndexOf("\n") + 1;
  return `${output.stdout.toString("utf8", 0, wholeLines)}[the rest of the diff is cut]\n`;
}
