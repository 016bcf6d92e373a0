import { z } from "zod";
import type { Files } from "../../git/files.ts";
import { clipLine, counted, linesThatFit, mostResultChars } from "../clip.ts";
import { defineTool, type Tool } from "../tool.ts";
import { normalisePath, outsideRoot, pathArgument } from "./arguments.ts";

const mostLines = 2000;
const mostLineChars = 2000;

export function readFileTool(files: Files): Tool {
  return defineTool({
    name: "read_file",
    description:
      "Read a text file, or a range of its lines. A long file comes in parts, and a closing note in brackets says how to continue. To read several files, make several calls in one reply.",
    input: z.object({
      path: pathArgument.describe("Relative to the repository's root."),
      start_line: z.int().min(1).optional().describe("The first line to read. Lines count from 1."),
      end_line: z.int().min(1).optional().describe("The last line to read."),
    }),
    onlyReads: true,
    async run({ path, start_line: start = 1, end_line: end = Number.POSITIVE_INFINITY }) {
      const file = normalisePath(path);
      if (file === null) return outsideRoot(path);
      if (file === "") return "That is the repository's root. Use list_files to see what it holds.";
      if (end < start) return `end_line ${end} is before start_line ${start}. Both are line numbers, not counts.`;

      const content = await files.read(file);
      if (content.kind === "refused") return content.reason;
      if (content.kind === "missing") return `${file} does not exist. Find the path with list_files or search.`;
      return excerpt(file, content.text.replace(/^\uFEFF/, ""), start, end);
    },
  });
}

/** Lines carry no numbers, so that they can be copied into an edit as they are. */
function excerpt(path: string, text: string, start: number, end: number): string {
  if (text === "") return `${path} is empty.`;
  const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
  if (start > lines.length) return `${path} has only ${counted(lines.length, "line")}.`;

  const wanted = lines.slice(start - 1, end);
  const lineLimit = wanted.length === 1 ? mostResultChars : mostLineChars;
  const clipped = wanted.slice(0, mostLines).map((line) => clipLine(line, lineLimit));
  const shown = linesThatFit(clipped, mostResultChars);
  const last = start + shown.length - 1;

  const notes: string[] = [];
  if (shown.length < lines.length) notes.push(`Lines ${start} to ${last} of ${lines.length}.`);
  if (shown.length < wanted.length) notes.push(`Continue with start_line ${last + 1}.`);
  if (wanted.length > 1 && shown.some((line, index) => line !== wanted[index])) {
    notes.push("Long lines were cut. Read one alone to see more of it.");
  }
  return notes.length > 0 ? `${shown.join("\n")}\n\n[${notes.join(" ")}]` : shown.join("\n");
}
