import { posix } from "node:path";
import { isDocument } from "../plan/planned-files.ts";

export const commitStyles = ["plain", "conventional"] as const;
export type CommitStyle = (typeof commitStyles)[number];

const conventional = /^(?:build|chore|ci|deps|docs|feat|fix|perf|refactor|revert|style|test)(?:\([^()]*\))?!?: \S/;

/** Conventional Commits, if a linter asks for them or two thirds of people's recent `subjects` are such. */
export function commitStyleOf(paths: readonly string[], subjects: string[]): CommitStyle {
  const isLinted = paths.some((path) => /^(?:\.commitlintrc|commitlint\.config)\b/.test(posix.basename(path)));
  const share = subjects.filter((subject) => conventional.test(subject)).length / Math.max(3, subjects.length);
  return isLinted || share >= 2 / 3 ? "conventional" : "plain";
}

/** `subject` in this style. A subject that has a type already keeps it. */
export function inStyle(style: CommitStyle | undefined, type: string, subject: string): string {
  if (style !== "conventional") return subject;
  const typed = conventional.test(subject) ? subject : `${type}: ${subject}`;
  // commitlint's usual rules refuse a capital at the start, and a full stop.
  return typed.replace(/(?<=^[^:]*: )\p{Lu}+/u, (capitals) => capitals.toLowerCase()).replace(/\.$/, "");
}

/** The likeliest type for a change with this title and these files. */
export function typeOf(title: string, paths: string[]): string {
  if (paths.length > 0 && paths.every(isDocument)) return "docs";
  return /^(?:fix|correct|repair|stop|prevent|handle)\b/i.test(title) ? "fix" : "feat";
}
