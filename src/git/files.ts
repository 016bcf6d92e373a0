import { isUtf8 } from "node:buffer";
import { posix } from "node:path";

/** A refusal that whoever asked can act on, such as "src/a.ts is a directory". */
export type FileRefusal = { kind: "refused"; reason: string };

export type FileContent = { kind: "text"; text: string } | { kind: "missing" } | FileRefusal;

export type SearchHit = { path: string; line: number; text: string };

/** A repository's files. Paths are relative to its root and use `/`. */
export interface Files {
  /** Every file at or below `directory` ("" is the root) that git does not ignore, sorted. */
  list(directory: string): Promise<string[]>;
  /** Refuses directories, files that are not UTF-8 text, and files over the size limit. Keeps a byte-order mark. */
  read(path: string): Promise<FileContent>;
  /** Lines that match a regular expression, in text files at or below `directory`. `more` says that `limit` cut the list. */
  search(
    pattern: string,
    directory: string,
    limit: number,
  ): Promise<{ kind: "hits"; hits: SearchHit[]; more: boolean } | FileRefusal>;
}

export interface WritableFiles extends Files {
  /** Creates missing directories, and keeps an existing file's mode. */
  write(path: string, text: string): Promise<{ kind: "written" } | FileRefusal>;
}

export const maxFileBytes = 2 * 2 ** 20;
export const maxPatchBytes = 20 * 2 ** 20;

export function refusal(reason: string): FileRefusal {
  return { kind: "refused", reason };
}

/** A path as git spells it, so that `./a//b/` is `a/b` and the root is "". */
export function repositoryPath(given: string): { kind: "path"; path: string } | FileRefusal {
  if (given.includes("\0") || given.length > 4096) return refusal("A path has at most 4096 characters, and no NUL.");
  const parts = posix.normalize(given).split("/");
  if (given.startsWith("/") || parts[0] === "..") {
    return refusal(`${given} is outside the repository. Give a path relative to its root.`);
  }
  if (parts.some((part) => part.toLowerCase() === ".git")) {
    return refusal(`${given} is inside .git, which is not among the repository's files.`);
  }
  return { kind: "path", path: parts.filter((part) => part !== "" && part !== ".").join("/") };
}

/** `bytes` is the whole file, or more than `maxFileBytes` of it. */
export function fileContent(path: string, bytes: Buffer): FileContent {
  if (bytes.length > maxFileBytes) return refusal(`${path} is larger than ${megabytes(maxFileBytes)}. Search it.`);
  if (bytes.includes(0) || !isUtf8(bytes)) return refusal(`${path} is not UTF-8 text.`);
  return { kind: "text", text: bytes.toString() };
}

export function isDirectory(path: string): FileRefusal {
  return refusal(`${path || "The root"} is a directory.`);
}

export function isSymbolicLink(path: string, target: string): FileRefusal {
  return refusal(`${path} is a symbolic link to ${target}.`);
}

export function patchTooLarge(): FileRefusal {
  return refusal(
    `The change is larger than ${megabytes(maxPatchBytes)}. Delete generated files, or list them in .gitignore.`,
  );
}

function megabytes(bytes: number): string {
  return `${bytes / 2 ** 20} MB`;
}
