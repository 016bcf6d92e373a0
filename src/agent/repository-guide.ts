import type { Files } from "../git/files.ts";
import type { ToolCall } from "../model/model.ts";
import { linesThatFit, outline } from "./clip.ts";
import { normalisePath } from "./tool.ts";

// What a model is told about a repository before it looks for itself.

export type Rules = { path: string; text: string };

/** In each folder, the first that has any text counts. */
export const rulesFiles = ["AGENTS.md", "CLAUDE.md"];

const maxRootRulesChars = 24_000;
const maxMapChars = 8_000;

export function readRootRules(files: Files): Promise<Rules | null> {
  return readRules(files, "", maxRootRulesChars);
}

/** `folder` is empty or ends in `/`. */
export async function readRules(files: Files, folder: string, maxChars: number): Promise<Rules | null> {
  for (const path of rulesFiles.map((name) => folder + name)) {
    const content = await files.read(path);
    const text = content.kind === "text" ? content.text.replace(/^\uFEFF/, "") : "";
    if (!text.trim()) continue;
    if (text.length <= maxChars) return { path, text };
    const kept = text.slice(0, maxChars);
    return { path, text: `${kept}\n[Cut here. read_file gives the rest, from start_line ${kept.split("\n").length}.]` };
  }
  return null;
}

export function drawMap(paths: string[]): string {
  if (paths.length === 0) return "(The repository has no files.)";
  const lines = outline(paths, "", maxMapChars);
  const shown = linesThatFit(lines, maxMapChars);
  const rest = lines.length - shown.length;
  return [...shown, ...(rest > 0 ? [`[${rest} more entries at the root. list_files shows them.]`] : [])].join("\n");
}

const maxCharsEach = 8_000;
const maxCharsInAll = 32_000;

/** The rules of folders below the root. One conversation gets each once, when it first comes near that folder. */
export class FolderRules {
  readonly #files: Files;
  readonly #waiting: Set<string>;
  #room = maxCharsInAll;

  /** `paths` are all those of `files`. */
  constructor(files: Files, paths: readonly string[]) {
    this.#files = files;
    const nested = paths.filter((path) => rulesFiles.some((name) => path.endsWith(`/${name}`)));
    this.#waiting = new Set(nested.map((path) => path.slice(0, path.lastIndexOf("/") + 1)).sort());
  }

  get anyWaiting(): boolean {
    return this.#waiting.size > 0;
  }

  /** Those that cover any of `paths` and were not taken before, outermost first. */
  async take(paths: readonly string[]): Promise<Rules[]> {
    const places = paths.flatMap((path) => normalisePath(path) ?? []).map((path) => `${path}/`);
    const taken: Rules[] = [];
    for (const folder of this.#waiting) {
      if (!places.some((place) => place.startsWith(folder))) continue;
      this.#waiting.delete(folder);
      const rules = await readRules(this.#files, folder, Math.min(maxCharsEach, this.#room));
      if (!rules) continue;
      this.#room = Math.max(0, this.#room - rules.text.length);
      taken.push(rules);
    }
    return taken;
  }
}

/** Any word of a command may be a path. */
export function pathsIn(calls: readonly ToolCall[]): string[] {
  return calls.flatMap(({ input }) => [
    ...(typeof input?.path === "string" ? [input.path] : []),
    ...(typeof input?.command === "string" ? input.command.split(/[\s"'`=;&|<>()]+/) : []),
  ]);
}
