import { failurePassages } from "../text/failure-passages.ts";

/** The most characters of one tool result: about 10,000 tokens. */
export const maxResultChars = 40_000;

export function clipLine(line: string, limit: number): string {
  return line.length <= limit ? line : `${line.slice(0, limit)}[… ${line.length - limit} more characters]`;
}

/** Keeps both ends, since a command says first what it did and last how it went, and any failure in between. */
export function clipMiddle(text: string, limit: number, howToGetMore: string): string {
  if (text.length <= limit) return text;
  const half = Math.floor(limit / 2);
  const mark = `[… ${text.length - 2 * half} characters cut. ${howToGetMore}]`;
  const passages = failurePassages(text.slice(half, -half), limit / 4);
  const middle = passages === "" ? mark : `${mark}\n[Among them:]\n${passages}\n[End of the cut.]`;
  return `${text.slice(0, half)}\n${middle}\n${text.slice(-half)}`.replace(/\p{Surrogate}/gu, "");
}

/** The leading lines that fit in `most` characters, and never fewer than one. */
export function linesThatFit(lines: readonly string[], limit: number): string[] {
  let size = 0;
  const firstOver = lines.findIndex((line) => {
    size += line.length + 1;
    return size > limit;
  });
  return firstOver === -1 ? [...lines] : lines.slice(0, Math.max(1, firstOver));
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** A file, or a directory (its path ends in `/`) with every file below it. */
type OutlineEntry = { path: string; files: string[] };

/**
 * One line for each file if that fits in `mostChars`. Otherwise directories are opened from the top while they fit, and
 * the others shown with a count. The entries of `directory` itself are always given, even if they do not fit.
 */
export function outline(paths: readonly string[], directory: string, maxChars: number): string[] {
  const everyFile = paths.map(showPath);
  if (sizeOf(everyFile) <= maxChars) return everyFile;

  const queue = entriesOf(paths, directory && `${directory}/`);
  const shown = new Set(queue);
  let size = sizeOf(queue.map(showEntry));
  for (const entry of queue) {
    if (!entry.path.endsWith("/")) continue;
    const inside = entriesOf(entry.files, entry.path);
    const growth = sizeOf(inside.map(showEntry)) - sizeOf([showEntry(entry)]);
    if (size + growth > maxChars) continue;
    size += growth;
    shown.delete(entry);
    for (const child of inside) shown.add(child);
    queue.push(...inside);
  }
  return [...shown].sort((a, b) => (a.path < b.path ? -1 : 1)).map(showEntry);
}

/** A name with a line break in it could pass for a line of the prompt. */
export function showPath(path: string): string {
  return /\p{Cc}/u.test(path) ? JSON.stringify(path) : path;
}

function entriesOf(paths: readonly string[], prefix: string): OutlineEntry[] {
  const entries = new Map<string, OutlineEntry>();
  for (const file of paths) {
    const slash = file.indexOf("/", prefix.length);
    const path = slash === -1 ? file : file.slice(0, slash + 1);
    const entry = entries.get(path) ?? { path, files: [] };
    entry.files.push(file);
    entries.set(path, entry);
  }
  return [...entries.values()];
}

function showEntry({ path, files }: OutlineEntry): string {
  return path.endsWith("/") ? `${showPath(path)} (${counted(files.length, "file")})` : showPath(path);
}

function sizeOf(lines: readonly string[]): number {
  return lines.reduce((sum, line) => sum + line.length + 1, 0);
}
