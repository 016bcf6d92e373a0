import { z } from "zod";
import type { Files } from "../../git/files.ts";
import { clipLine, linesThatFit, mostResultChars } from "../clip.ts";
import { showPath } from "../outline.ts";
import { defineTool, type Tool } from "../tool.ts";
import { normalisePath, outsideRoot, pathArgument, programText } from "./arguments.ts";

const mostHits = 100;
const mostHitChars = 300;

export function searchTool(files: Files): Tool {
  return defineTool({
    name: "search",
    description: `Find the lines that match a regular expression, in the repository's text files. Gives up to ${mostHits}, each as path:line: text.`,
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
      const found = await files.search(pattern, directory, mostHits);
      if (found.kind === "refused") return found.reason;
      if (found.hits.length === 0) return `No line matches in ${directory || "the repository"}.`;

      const lines = found.hits.map((hit) => `${showPath(hit.path)}:${hit.line}: ${clipLine(hit.text, mostHitChars)}`);
      const shown = linesThatFit(lines, mostResultChars);
      if (found.more || shown.length < lines.length) {
        shown.push(
          `[These are only the first ${shown.length} matches. Narrow the pattern or the path for the others.]`,
        );
      }
      return shown.join("\n");
    },
  });
}
