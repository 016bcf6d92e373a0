import { z } from "zod";
import type { Files, WritableFiles } from "../../git/files.ts";
import { clipLine, counted, linesThatFit, maxResultChars, outline, showPath } from "../clip.ts";
import { defineTool, normalisePath, programText, type Tool } from "../tool.ts";
import { applyEdit, type FilePassage } from "./apply-edit.ts";

const maxChars = 12_000;

const pathArgument = programText.max(4096);

export function readingTools(files: Files): Tool[] {
  return [listFilesTool(files), readFileTool(files), searchTool(files)];
}

function listFilesTool(files: Files): Tool {
  return defineTool({
    name: "list_files",
    description:
      "List the files in a directory and below it, without those that git ignores. In a large tree, some directories are shown with a count instead: list one of them to see inside.",
    input: z.object({
      path: pathArgument.default(".").describe("A directory, relative to the repository's root."),
      offset: z.int().min(0).default(0).describe("Entries to skip, to continue a list that was cut."),
    }),
    onlyReads: true,
    async run({ path, offset }) {
      const directory = normalisePath(path);
      if (directory === null) return outsideRoot(path);
      const lines = outline(await files.list(directory), directory, maxChars);
      if (lines.length === 0) {
        return directory
          ? `No files in ${directory}: it does not exist, is empty, or is ignored by git. List its parent to see what is there.`
          : "The repository has no files.";
      }
      if (offset >= lines.length) return `The list ends at entry ${lines.length}. Use a smaller offset.`;

      const shown = linesThatFit(lines.slice(offset), maxChars);
      const next = offset + shown.length;
      if (next < lines.length) shown.push(`[${lines.length - next} more entries. Continue with offset ${next}.]`);
      return shown.join("\n");
    },
  });
}

const maxLines = 2000;
const maxLineChars = 2000;

function readFileTool(files: Files): Tool {
  return defineTool({
    name: "read_file",
    description:
      "Read a text file, or a range of its lines. Each line starts with its number and a tab, which are not part of the file. A long file comes in parts, and a closing note in brackets says how to continue. To read several files, make several calls in one reply.",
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

function excerpt(path: string, text: string, start: number, end: number): string {
  if (text === "") return `${path} is empty.`;
  const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
  if (start > lines.length) return `${path} has only ${counted(lines.length, "line")}.`;

  const wanted = lines.slice(start - 1, end);
  const lineLimit = wanted.length === 1 ? maxResultChars - 100 : maxLineChars;
  const clipped = wanted.slice(0, maxLines).map((line) => clipLine(line, lineLimit));
  const numbered = clipped.map((line, index) => `${start + index}\t${line}`);
  const shown = linesThatFit(numbered, maxResultChars);
  const last = start + shown.length - 1;

  const notes: string[] = [];
  if (shown.length < lines.length) notes.push(`Lines ${start} to ${last} of ${lines.length}.`);
  if (shown.length < wanted.length) notes.push(`Continue with start_line ${last + 1}.`);
  if (wanted.length > 1 && shown.some((_, index) => clipped[index] !== wanted[index])) {
    notes.push("Long lines were cut. Read one alone to see more of it.");
  }
  return notes.length > 0 ? `${shown.join("\n")}\n\n[${notes.join(" ")}]` : shown.join("\n");
}

const maxHits = 100;
const maxHitChars = 300;

function searchTool(files: Files): Tool {
  return defineTool({
    name: "search",
    description: `Find the lines that match a regular expression, in the repository's text files. Gives up to ${maxHits}, each as path:line: text.`,
    input: z.object({
      pattern: programText
        .min(1)
        .max(4096)
        .describe("A Perl-style regular expression, matched within one line. Start it with (?i) to ignore case."),
      path: pathArgument.default(".").describe("Search only here, relative to the repository's root."),
    }),
    onlyReads: true,
    async run({ pattern, path }) {
      const directory = normalisePath(path);
      if (directory === null) return outsideRoot(path);
      const found = await files.search(pattern, directory, maxHits);
      if (found.kind === "refused") return found.reason;
      if (found.hits.length === 0) return `No line matches in ${directory || "the repository"}.`;

      const lines = found.hits.map((hit) => `${showPath(hit.path)}:${hit.line}: ${clipLine(hit.text, maxHitChars)}`);
      const shown = linesThatFit(lines, maxResultChars);
      const cutNote = `[These are only the first ${shown.length} matches. Narrow the pattern or the path for the others.]`;
      if (found.more || shown.length < lines.length) shown.push(cutNote);
      return shown.join("\n");
    },
  });
}

// `files` decides what may be written, even outside the root, because its refusal can name the path that is allowed.
const writtenPath = pathArgument
  .min(1)
  .describe("Relative to the repository's root.")
  .transform((path) => normalisePath(path) || path);

export function writingTools(files: WritableFiles): Tool[] {
  const writeFile = defineTool({
    name: "write_file",
    description:
      "Create a file, with any directories that it needs, or replace all of its content. To change part of a file, use edit_file.",
    input: z.object({ path: writtenPath, content: z.string().describe("The whole text of the file.") }),
    async run({ path, content }) {
      const written = await files.write(path, content);
      return written.kind === "refused" ? written.reason : `Wrote ${path}.`;
    },
  });

  const editFile = defineTool({
    name: "edit_file",
    description:
      "Replace one passage of a file. The rest stays as it is, and so does the file's style of line ending. For several changes, make several calls in one reply: they apply in order.",
    input: z.object({
      path: writtenPath,
      old_text: z
        .string()
        .min(1, "must not be empty; to insert, repeat a neighbouring line in both texts, or use write_file")
        .describe("The passage as the file has it, with just enough around it to occur only once."),
      new_text: z.string().describe("What takes its place. Empty deletes the passage."),
    }),
    async run({ path, old_text, new_text }) {
      const content = await files.read(path);
      if (content.kind === "refused") return content.reason;
      if (content.kind === "missing") return `${path} does not exist. Check the path, or create it with write_file.`;

      const copiedNumbers = /^(?:\d+\t.*(?:\n|$))+$/.test(old_text) && !content.text.includes(old_text);
      const plain = (text: string): string => (copiedNumbers ? text.replace(/^\d+\t/gm, "") : text);
      const edit = applyEdit(content.text, plain(old_text) || old_text, plain(new_text));
      if (edit.kind === "ambiguous") {
        const where = [...new Set(edit.lines)].join(", ");
        return `${path} is unchanged: old_text occurs more than once (lines ${where}${edit.more ? " and later" : ""}). Add neighbouring lines until it is unique.`;
      }
      if (edit.kind === "missed") {
        const hint = edit.nearest
          ? `Copy it exactly from the nearest passage, if that is the place. ${quote(edit.nearest)}`
          : "Nothing like it is there. Read the file, and copy the passage exactly.";
        return `${path} is unchanged: old_text was not found. ${hint}`;
      }

      const written = await files.write(path, edit.text);
      if (written.kind === "refused") return written.reason;
      if (edit.text === content.text) return `${path} is unchanged: new_text is the same as what it replaces.`;
      if (!edit.ignored) return `Edited ${path} at line ${edit.passage.line}.`;
      return `Edited ${path}. old_text matched only when ignoring ${edit.ignored}, so check the result. ${quote(edit.passage)}`;
    },
  });
  return [writeFile, editFile];
}

function quote({ line, lines }: FilePassage): string {
  const clipped = lines.map((text) => clipLine(text, 500));
  const shown = linesThatFit(clipped, 4000);
  const rest =
    shown.length < lines.length ? `\n[read_file gives the rest, from start_line ${line + shown.length}.]` : "";
  return `From line ${line}:\n${shown.join("\n")}${rest}`;
}

function outsideRoot(path: string): string {
  return `Refused: ${path}. Use a path relative to the repository's root, such as src/index.ts, with no leading "/" and no "..".`;
}
