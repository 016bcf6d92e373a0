import { LRUCache } from "lru-cache";
import { NO_SHA, type Objects, type Sha } from "./objects.ts";
import { gitEnv, runGit } from "./run.ts";

export type FileChange = {
  path: string;
  oldPath: string;
  status: "added" | "removed" | "modified" | "renamed" | "changed";
  blob: Sha;
  /** The hunks alone. Empty for a binary file or a change of name or mode. */
  patch: string;
  additions: number;
  deletions: number;
};
export type Diff = { files: FileChange[]; text: string };

/** A line of a patch. `LEFT` and `RIGHT` are its numbers in the old and the new file; a hunk's header has neither. */
export type PatchLine = { text: string; hunk: number; LEFT?: number; RIGHT?: number };

const STATUS: Record<string, FileChange["status"]> = { A: "added", D: "removed", R: "renamed", T: "changed" };

// Two trees have the same diff in every repository.
const diffs = new LRUCache<string, Diff>({ max: 500 });

export async function diffTrees(objects: Objects, from: Sha, to: Sha): Promise<Diff> {
  if (from === to) return { files: [], text: "" };
  const key = `${from}..${to}`;
  const args = ["diff-tree", "-r", "-M", "-z", "--raw", "--patch", "--no-abbrev", from, to];
  const diff = diffs.get(key) ?? parseDiff((await runGit(gitEnv(objects.dir), args)).toString());
  diffs.set(key, diff);
  return diff;
}

function parseDiff(output: string): Diff {
  const border = output.indexOf("\0\0");
  if (border < 0) return { files: [], text: "" };
  const fields = output.slice(0, border).split("\0");
  const text = output.slice(border + 2);
  const sections = text.split(/(?<=\n)(?=diff --git )/);
  const files: FileChange[] = [];
  while (fields.length > 0) {
    const [, , oldBlob = "", newBlob = "", score = ""] = (fields.shift() ?? "").split(" ");
    const status = STATUS[score.charAt(0)] ?? "modified";
    const oldPath = fields.shift() ?? "";
    const path = status === "renamed" ? (fields.shift() ?? "") : oldPath;
    // git prints a change of type as a removal and an addition.
    const hunks = sections.splice(0, status === "changed" ? 2 : 1).map(hunksOf);
    const patch = hunks.join("").replace(/\n$/, "");
    const count = (sign: string) => patch.split("\n").filter((line) => line.startsWith(sign)).length;
    const blob = newBlob === NO_SHA ? oldBlob : newBlob;
    files.push({ path, oldPath, status, blob, patch, additions: count("+"), deletions: count("-") });
  }
  return { files, text };
}

function hunksOf(section: string): string {
  const start = section.indexOf("\n@@ ");
  return start < 0 ? "" : section.slice(start + 1);
}

/** A line's index in the result is what GitHub calls its `position`. */
export function patchLines(patch: string): PatchLine[] {
  let [hunk, left, right] = [0, 0, 0];
  return patch.split("\n").map((text, index) => {
    const header = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
    if (header) [hunk, left, right] = [index, Number(header[1]), Number(header[2])];
    if (text.startsWith(" ")) return { text, hunk, LEFT: left++, RIGHT: right++ };
    if (text.startsWith("-")) return { text, hunk, LEFT: left++ };
    if (text.startsWith("+")) return { text, hunk, RIGHT: right++ };
    return { text, hunk };
  });
}

/** Where a line of the old file is in the new one, unless the patch changed it. */
export function followLine(patch: string, line: number): number | undefined {
  let shift = 0;
  for (const { LEFT, RIGHT } of patchLines(patch)) {
    if (LEFT === line) return RIGHT;
    if (LEFT !== undefined && LEFT > line) break;
    shift += Number(RIGHT !== undefined) - Number(LEFT !== undefined);
  }
  return line + shift;
}
