import { z } from "zod";
import type { Files } from "../../git/files.ts";
import { linesThatFit } from "../clip.ts";
import { outline } from "../outline.ts";
import { defineTool, type Tool } from "../tool.ts";
import { normalisePath, outsideRoot, pathArgument } from "./arguments.ts";

const mostChars = 12_000;

export function listFilesTool(files: Files): Tool {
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
      const lines = outline(await files.list(directory), directory, mostChars);
      if (lines.length === 0) {
        return directory
          ? `No files in ${directory}: it does not exist, is empty, or is ignored by git. List its parent to see what is there.`
          : "The repository has no files.";
      }
      if (offset >= lines.length) return `The list ends at entry ${lines.length}. Use a smaller offset.`;

      const shown = linesThatFit(lines.slice(offset), mostChars);
      const next = offset + shown.length;
      if (next < lines.length) shown.push(`[${lines.length - next} more entries. Continue with offset ${next}.]`);
      return shown.join("\n");
    },
  });
}
