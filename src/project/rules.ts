// Where the users of coding agents keep their instructions, and what each file applies to.

import { posix } from "node:path";
import picomatch from "picomatch";

/** For the folder that holds them, in this order. */
const beside =
  /^(?:(.*?)\/)??(agents(?:\.override)?\.md|(?:\.claude\/)?claude\.md|gemini\.md|\.cursorrules|\.windsurfrules|\.clinerules|\.github\/copilot-instructions\.md|\.junie\/guidelines\.md)$/i;

/** These can name the files that they apply to, in their front matter. */
const inFolder = /^(?:(.*)\/)??(?:\.(?:claude|cursor|windsurf)\/rules|\.clinerules|\.github\/instructions)\/.+\.mdc?$/i;

/** The rules files among `paths`: the outermost first, and in a folder `AGENTS.md` first. */
export function rulesFilesAmong(paths: readonly string[]): string[] {
  const rank = (path: string): string => `${folderOf(path)}\0${/(?:^|\/)agents\.md$/i.test(path) ? 0 : 1}${path}`;
  const found = paths.filter((path) => beside.test(path) || inFolder.test(path));
  return found.sort((a, b) => (rank(a) < rank(b) ? -1 : 1));
}

/** Empty for the root. */
function folderOf(path: string): string {
  return (inFolder.exec(path) ?? beside.exec(path))?.[1] ?? "";
}

/** `appliesTo` is null for rules that always apply. `text` is without front matter. */
export type Rules = { path: string; text: string; appliesTo: ((path: string) => boolean) | null };

/** Null for a file that is empty, or that its agent uses only when asked to. */
export function readRules(path: string, content: string): Rules | null {
  // Cursor writes globs without quotes, which is not YAML.
  const [whole = "", matter = ""] = (inFolder.test(path) && /^---\r?\n(.*?)\n---[^\n]*\n?/s.exec(content)) || [];
  const text = content.slice(whole.length);
  const listed = /^(?:globs|applyTo|paths):(.*(?:\r?\n\s*-.*)*)/m.exec(matter)?.[1] ?? "";
  const always = /^(?:alwaysApply: true|trigger: always_on)/m.test(matter);
  const globs = always ? [] : (listed.match(/(?:\{[^{}]*\}|[^\s,"'[\]{}])+/g) ?? []).filter((glob) => glob !== "-");
  if (text.trim() === "" || (globs.length === 0 && /^alwaysApply: false/m.test(matter))) return null;

  const folder = folderOf(path);
  const patterns = globs.filter((glob) => (glob.match(/\*+/g) ?? []).length <= 4).slice(0, 20);
  const isEverywhere = globs.length === 0 || globs.some((glob) => /^\*\*(?:\/\*)?$/.test(glob));
  if (isEverywhere && folder === "") return { path, text, appliesTo: null };
  const matches = picomatch(
    patterns.map((glob) => (glob.includes("/") ? glob : `**/${glob}`)),
    { dot: true },
  );
  const start = folder && `${folder}/`;
  const appliesTo = (each: string): boolean =>
    `${each}/`.startsWith(start) && (isEverywhere || matches(each.slice(start.length)));
  return { path, text, appliesTo };
}

/** The files of the repository that `@path` brings into these rules. */
export function importsOf({ path, text }: Pick<Rules, "path" | "text">, exists: (path: string) => boolean): string[] {
  const prose = text.replace(/```.*?```|`[^`\n]*`/gs, "");
  return [...prose.matchAll(/(?<=^|\s)@([\w./-]*\w)/g)].flatMap(
    ([, name = ""]) => [posix.join(posix.dirname(path), name), posix.join(name)].find(exists) ?? [],
  );
}
