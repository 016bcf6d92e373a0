import { posix } from "node:path";
import { onlyCode } from "../markdown/inline.ts";
import type { PlannedFile } from "../plan.ts";
import { isGlob } from "../planned-files.ts";
import { quoted, type Report } from "../problems.ts";
import type { Field } from "./entries.ts";
import { readLiteral } from "./literal.ts";

const MAX_LENGTH = 400;

/** A path from the repository's root in its shortest spelling. A directory keeps its last slash. */
export function readPath(code: string, line: number, report: Report): string | undefined {
  const written = readLiteral(code, line, report);
  if (written === undefined) return undefined;
  // Before a letter or a dot a backslash can only be a Windows separator.
  const slashed = written.replace(/\\(?=[\p{L}\d_.])/gu, "/");
  const path = posix.normalize(slashed);
  const fault = faultOf(slashed, path);
  if (fault) report.error(line, `The path ${quoted(written)} ${fault}`);
  return fault ? undefined : path;
}

function faultOf(written: string, path: string): string | undefined {
  if (/^(?:\/|~[^/]*\/|~$|\$HOME\b|[a-z]:\/|[a-z]+:\/\/)/i.test(written) || /(?:^|[/{,])\.\.(?:$|[/},])/.test(path)) {
    return "is outside the repository. Write it from the repository's root.";
  }
  if (/(?:^|\/)\.git(?:$|\/)/i.test(path)) return "is part of git's own data. Name a file of the project.";
  if (path.includes("\\")) return 'has a backslash. Separate directories with "/".';
  if (path === "." || path === "./") return "names no file. Write a file's path from the repository's root.";
  if (path.length > MAX_LENGTH) return `is longer than ${MAX_LENGTH} characters. Check that it is one path.`;
  if (isCostly(path)) return "has too many wildcards. Use several simpler globs.";
  return undefined;
}

// A glob becomes a regular expression, whose time to fail multiplies with each wildcard.
function isCostly(path: string): boolean {
  const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  return (
    count(path, /\*+|\{[^{},]*,/g) > 6 ||
    count(path, /\*\*/g) > 2 ||
    path.split("/").some((name) => count(name, /\*+/g) > 2)
  );
}

export function readPlannedFile(field: Field, action: PlannedFile["action"], report: Report): PlannedFile | undefined {
  const code = onlyCode(field.value);
  if (code === undefined) {
    report.error(field.line, `"${field.name}:" takes one path in a code span and nothing else, as in \`src/app.ts\`.`);
    return undefined;
  }
  const path = readPath(code, field.line, report);
  if (path === undefined) return undefined;
  if (path.endsWith("/")) {
    report.error(field.line, `The path ${quoted(path)} is a directory. Name each file, or use a glob with "Edit:".`);
    return undefined;
  }
  if (action !== "edit" && isGlob(path)) {
    report.error(field.line, `Only "Edit:" may be a glob. Name each file to ${action}.`);
    return undefined;
  }
  return { action, path };
}
