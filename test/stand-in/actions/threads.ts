import { z } from "zod";
import { diffTrees, followLine, type PatchLine, patchLines } from "../git/diff.ts";
import { unprocessable } from "../http/refusal.ts";
import type { Changes, Hub, Place, Side, Thread } from "../state.ts";

const SideName = z.enum(["LEFT", "RIGHT"]);

export const Anchor = z.object({
  path: z.string(),
  line: z.int().optional(),
  side: SideName.optional(),
  start_line: z.int().optional(),
  start_side: SideName.optional(),
  position: z.int().optional(),
  subject_type: z.enum(["line", "file"]).optional(),
});

/** GitHub reports a comment on a whole file as being on line 1. */
const WHOLE_FILE: Place = { line: 1, startLine: null, position: 1 };

/** A thread with no comments yet. Refuses lines that the diff does not show. */
export function newThread(hub: Hub, changes: Changes, anchor: z.infer<typeof Anchor>): Thread {
  const file = changes.diff.files.find(({ path }) => path === anchor.path);
  if (!file) throw unprocessable("Path could not be resolved");
  const { place, ...sides } =
    anchor.subject_type === "file"
      ? { place: WHOLE_FILE, side: "RIGHT" as const, startSide: null, diffHunk: "" }
      : locate(patchLines(file.patch), anchor);
  return {
    id: hub.nextId(),
    path: file.path,
    subject: anchor.subject_type ?? "line",
    ...sides,
    original: { ...place, changes },
    current: place,
    commit: changes.head.sha,
    resolvedBy: null,
    comments: [],
  };
}

type Located = Pick<Thread, "side" | "startSide" | "diffHunk"> & { place: Place };

function locate(lines: PatchLine[], anchor: z.infer<typeof Anchor>): Located {
  const byPosition = anchor.line === undefined;
  const position = byPosition
    ? (anchor.position ?? -1)
    : lines.findIndex((line) => line[anchor.side ?? "RIGHT"] === anchor.line);
  const last = lines[position];
  const side = (byPosition ? last?.RIGHT === undefined && "LEFT" : anchor.side) || "RIGHT";
  const line = last?.[side];
  if (!last || line === undefined) throw unprocessable("Line could not be resolved: it must be part of the diff");

  const startLine = anchor.start_line ?? null;
  const startSide = startLine === null ? null : (anchor.start_side ?? side);
  if (startSide && !lines.slice(last.hunk, position).some((earlier) => earlier[startSide] === startLine)) {
    throw unprocessable("Start line must precede the end line, and be part of the same hunk");
  }
  const shown = lines.slice(last.hunk, position + 1).map(({ text }) => text);
  return { place: { line, startLine, position }, side, startSide, diffHunk: shown.join("\n") };
}

/** Moves a thread with its lines, or makes it outdated if they changed or left the diff. */
export async function trackThread(hub: Hub, thread: Thread, now: Changes): Promise<void> {
  thread.current = await placeIn(hub, thread, now);
  if (thread.current) thread.commit = now.head.sha;
}

async function placeIn(hub: Hub, thread: Thread, now: Changes): Promise<Place | null> {
  const { path, side, startSide, original } = thread;
  const file = now.diff.files.find((change) => change.path === path);
  if (!file) return null;
  const patchSince = async (of: Side) => {
    const version = of === "RIGHT" ? "head" : "mergeBase";
    const { files } = await diffTrees(hub.objects, original.changes[version].tree, now[version].tree);
    return files.find(({ oldPath }) => oldPath === path)?.patch;
  };
  const patch = await patchSince(side);
  if (thread.subject === "file") return patch === undefined ? WHOLE_FILE : null;

  const line = followLine(patch ?? "", original.line);
  const position = patchLines(file.patch).findIndex((candidate) => candidate[side] === line);
  if (line === undefined || position < 0) return null;
  if (original.startLine === null || !startSide) return { line, startLine: null, position };

  const startLine = followLine((await patchSince(startSide)) ?? "", original.startLine);
  if (startLine === undefined) return null;
  for (let inner = original.startLine; startSide === side && inner <= original.line; inner++) {
    if (followLine(patch ?? "", inner) !== startLine + inner - original.startLine) return null;
  }
  return { line, startLine, position };
}
