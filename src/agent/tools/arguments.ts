import { z } from "zod";

/** Text that may become a program's argument, which cannot hold a NUL. */
export const programText = z.string().refine((text) => !text.includes("\0"), "must not contain a NUL character");

export const pathArgument = programText.max(4096);

/** The path as `Files` expects it, where "" is the root. Null when it is absolute or has a `..`. */
export function normalisePath(path: string): string | null {
  const parts = path.split("/").filter((part) => part !== "" && part !== ".");
  return path.startsWith("/") || parts.includes("..") ? null : parts.join("/");
}

export function outsideRoot(path: string): string {
  return `Refused: ${path}. Use a path relative to the repository's root, such as src/index.ts, with no leading "/" and no "..".`;
}
