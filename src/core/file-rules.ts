import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import type { FileContent, FileRefusal } from "./files.ts";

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
