import { z } from "zod";
import type { WritableFiles } from "../../git/files.ts";
import { clipLine, linesThatFit } from "../clip.ts";
import { defineTool, normalisePath, pathArgument, type Tool } from "../tool.ts";
import { applyEdit, type FilePassage } from "./apply-edit.ts";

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

      const edit = applyEdit(content.text, old_text, new_text);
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
