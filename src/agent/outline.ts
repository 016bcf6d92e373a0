import { counted } from "./clip.ts";

/** A file, or a directory (its path ends in `/`) with every file below it. */
type Entry = { path: string; files: string[] };

/**
 * One line for each file if that fits in `mostChars`. Otherwise directories are opened from the top while they fit, and
 * the others shown with a count. The entries of `directory` itself are always given, even if they do not fit.
 */
export function outline(paths: readonly string[], directory: string, mostChars: number): string[] {
  const everyFile = paths.map(showPath);
  if (sizeOf(everyFile) <= mostChars) return everyFile;

  const queue = entriesOf(paths, directory && `${directory}/`);
  const shown = new Set(queue);
  let size = sizeOf(queue.map(showEntry));
  for (const entry of queue) {
    if (!entry.path.endsWith("/")) continue;
    const inside = entriesOf(entry.files, entry.path);
    const growth = sizeOf(inside.map(showEntry)) - sizeOf([showEntry(entry)]);
    if (size + growth > mostChars) continue;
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

function entriesOf(paths: readonly string[], prefix: string): Entry[] {
  const entries = new Map<string, Entry>();
  for (const file of paths) {
    const slash = file.indexOf("/", prefix.length);
    const path = slash === -1 ? file : file.slice(0, slash + 1);
    const entry = entries.get(path) ?? { path, files: [] };
    entry.files.push(file);
    entries.set(path, entry);
  }
  return [...entries.values()];
}

function showEntry({ path, files }: Entry): string {
  return path.endsWith("/") ? `${showPath(path)} (${counted(files.length, "file")})` : showPath(path);
}

function sizeOf(lines: readonly string[]): number {
  return lines.reduce((sum, line) => sum + line.length + 1, 0);
}
