import type { Files } from "../git/files.ts";
import { linesThatFit } from "./clip.ts";
import { outline } from "./outline.ts";

// What a model is told about a repository before it looks for itself.

export type Rules = { path: string; text: string };

/** In each folder, the first that has any text counts. */
export const rulesFiles = ["AGENTS.md", "CLAUDE.md"];

const mostRootRulesChars = 24_000;
const mostMapChars = 8_000;

export function readRootRules(files: Files): Promise<Rules | null> {
  return readRules(files, "", mostRootRulesChars);
}

/** `folder` is empty or ends in `/`. */
export async function readRules(files: Files, folder: string, mostChars: number): Promise<Rules | null> {
  for (const path of rulesFiles.map((name) => folder + name)) {
    const content = await files.read(path);
    const text = content.kind === "text" ? content.text.replace(/^\uFEFF/, "") : "";
    if (!text.trim()) continue;
    if (text.length <= mostChars) return { path, text };
    const kept = text.slice(0, mostChars);
    return { path, text: `${kept}\n[Cut here. read_file gives the rest, from start_line ${kept.split("\n").length}.]` };
  }
  return null;
}

export function drawMap(paths: string[]): string {
  if (paths.length === 0) return "(The repository has no files.)";
  const lines = outline(paths, "", mostMapChars);
  const shown = linesThatFit(lines, mostMapChars);
  const rest = lines.length - shown.length;
  return [...shown, ...(rest > 0 ? [`[${rest} more entries at the root. list_files shows them.]`] : [])].join("\n");
}
