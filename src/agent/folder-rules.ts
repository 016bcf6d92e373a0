import type { Files } from "../git/files.ts";
import type { ToolCall } from "../model/model.ts";
import { type Rules, readRules, rulesFiles } from "./repository-guide.ts";
import { normalisePath } from "./tools/arguments.ts";

const mostCharsEach = 8_000;
const mostCharsInAll = 32_000;

/** The rules of folders below the root. One conversation gets each once, when it first comes near that folder. */
export class FolderRules {
  readonly #files: Files;
  readonly #waiting: Set<string>;
  #room = mostCharsInAll;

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
      const rules = await readRules(this.#files, folder, Math.min(mostCharsEach, this.#room));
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
