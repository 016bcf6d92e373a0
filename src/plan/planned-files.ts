import picomatch from "picomatch";
import type { PlannedFile } from "./plan.ts";

/** Only `*`, `?` and `{a,b}` are wildcards. Brackets and parentheses are parts of file names in several frameworks. */
export function isGlob(path: string): boolean {
  return /[*?]|\{[^{},]*,[^{}]*\}/.test(path);
}

/** Prose, which no test covers. */
export function isDocument(path: string): boolean {
  return /\.(?:mdx?|markdown|rst|adoc)$|(?:^|\/)(?:README|CHANGES|CHANGELOG|NEWS|LICENSE|AUTHORS)(?:\.txt)?$/i.test(
    path,
  );
}

/** Whether the plan's line for `file` allows a change to `path`. */
export function covers(file: PlannedFile, path: string): boolean {
  return matcherFor(file)(path);
}

/** `covers` for many paths: the glob is compiled once. */
export function matcherFor(file: PlannedFile): (path: string) => boolean {
  if (file.action !== "edit" || !isGlob(file.path)) return (path) => path === file.path;
  const glob = file.path.replace(/[()[\]|!+@"]/g, "\\$&");
  const matches = picomatch(glob, { dot: true, windows: false });
  return (path) => path === file.path || matches(path);
}
