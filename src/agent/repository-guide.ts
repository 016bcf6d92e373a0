import type { Files } from "../core/files.ts";
import { linesThatFit } from "./clip.ts";
import { outline } from "./outline.ts";

/** What a model is told about a repository before it looks for itself. */
export type RepositoryGuide = { rules: { path: string; text: string } | null; map: string };

const rulesFiles = ["AGENTS.md", "CLAUDE.md"];
const mostRulesChars = 24_000;
const mostMapChars = 8_000;

export async function repositoryGuide(files: Files): Promise<RepositoryGuide> {
  return { rules: await readRules(files), map: drawMap(await files.list("")) };
}

async function readRules(files: Files): Promise<RepositoryGuide["rules"]> {
  for (const path of rulesFiles) {
    const content = await files.read(path);
    const text = content.kind === "text" ? content.text.replace(/^\uFEFF/, "") : "";
    if (!text.trim()) continue;
    if (text.length <= mostRulesChars) return { path, text };
    const kept = text.slice(0, mostRulesChars);
    return { path, text: `${kept}\n[Cut here. read_file gives the rest, from start_line ${kept.split("\n").length}.]` };
  }
  return null;
}

function drawMap(paths: string[]): string {
  if (paths.length === 0) return "(The repository has no files.)";
  const lines = outline(paths, "", mostMapChars);
  const shown = linesThatFit(lines, mostMapChars);
  const rest = lines.length - shown.length;
  return [...shown, ...(rest > 0 ? [`[${rest} more entries at the root. list_files shows them.]`] : [])].join("\n");
}
