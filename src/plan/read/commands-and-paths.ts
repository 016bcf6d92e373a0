import { posix } from "node:path";
import { invisibleCharacter } from "../hidden-text.ts";
import type { MarkdownBlock } from "../markdown/blocks.ts";
import { leadingCode, onlyCode, tidy } from "../markdown/inline.ts";
import { saysNone } from "../markdown/prose.ts";
import type { Break, Verification } from "../plan.ts";
import { isGlob } from "../planned-files.ts";
import { type ProblemReport, quoted } from "../problems.ts";
import { canFail } from "../shell/can-fail.ts";
import { allNamed, asFields, atMostOne, type Bullet, groupBullets, readBullets, readText } from "./fields.ts";

/** A field, with the text of the `Expect:` under it. */
type PlanField = Bullet & { expect?: string };

const MAX_PATH_LENGTH = 400;
// Controls, format characters, and every blank but the space, the tab and the line break.
const INVISIBLE = /[^\P{Cc}\t\n]|[^\P{Z} ]|[\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}\u2800]/u;

/** The fields of a task or of Verification, with each `Expect:` folded into the `Verify:` or `Manual:` above it. */
export function readFields(blocks: MarkdownBlock[], owner: string, own: string[], report: ProblemReport): PlanField[] {
  const names = [...own, "Expect"];
  const fields = asFields(readBullets(blocks, owner, names, report), owner, names, report);
  return groupBullets(fields, (field) => field.label !== "Expect").flatMap(({ head, details }) => {
    if (head.label === "Verify" || head.label === "Manual") {
      const expect = atMostOne(details, "Expect", `This "${head.label}:"`, report);
      return [{ ...head, expect: expect && readText(expect, report) }];
    }
    for (const stray of allNamed([head, ...details], "Expect")) {
      report.error(stray.line, '"Expect:" has no check above it. Nest it under the one that it describes.');
    }
    return head.label === "Expect" ? [] : [head];
  });
}

export function readCommand(field: Bullet, report: ProblemReport): string | undefined {
  const code = onlyCode(field.value);
  if (code !== undefined && /[^ \t\n]/.test(code)) return readLiteral(code, field.line, report);
  const message = `"${field.label}:" takes one command in a code span and nothing else, as in \`npm test\`.`;
  return report.error(field.line, message);
}

/** The `Verify:` commands among the steps, and what each is expected to show. */
export function readVerifyCommands(steps: PlanField[], report: ProblemReport): Omit<Verification, "manual"> {
  const commands: string[] = [];
  const expectations = new Map<string, string>();
  for (const step of allNamed(steps, "Verify")) {
    const command = readCommand(step, report);
    if (command === undefined) continue;
    if (!canFail(command)) {
      report.error(step.line, `${quoted(command)} cannot fail, so it proves nothing. Use a command that can.`);
    }
    commands.push(command);
    if (step.expect) expectations.set(command, [expectations.get(command), step.expect].filter(Boolean).join(" "));
  }
  return { commands, expectations: Object.fromEntries(expectations) };
}

/** A path from the repository's root in its shortest spelling. A directory keeps its last slash. */
export function readPath(code: string, line: number, report: ProblemReport): string | undefined {
  const written = readLiteral(code, line, report);
  if (written === undefined) return undefined;
  // Before a letter or a dot a backslash can only be a Windows separator.
  const slashed = written.replace(/\\(?=[\p{L}\d_.])/gu, "/");
  const path = posix.normalize(slashed);
  const problem = pathProblem(slashed, path);
  return problem ? report.error(line, `The path ${quoted(written)} ${problem}`) : path;
}

function pathProblem(written: string, path: string): string | undefined {
  if (/^(?:\/|~[^/]*\/|~$|\$HOME\b|[a-z]:\/|[a-z]+:\/\/)/i.test(written) || /(?:^|[/{,])\.\.(?:$|[/},])/.test(path)) {
    return "is outside the repository. Write it from the repository's root.";
  }
  if (/(?:^|\/)\.git(?:$|\/)/i.test(path)) return "is part of git's own data. Name a file of the project.";
  if (path.includes("\\")) return 'has a backslash. Separate directories with "/".';
  if (path === "." || path === "./") return "names no file. Write a file's path from the repository's root.";
  if (path.length > MAX_PATH_LENGTH) return `is longer than ${MAX_PATH_LENGTH} characters. Check that it is one path.`;
  if (hasTooManyWildcards(path)) return "has too many wildcards. Use several simpler globs.";
  return undefined;
}

// A glob becomes a regular expression, whose time to fail multiplies with each wildcard.
function hasTooManyWildcards(path: string): boolean {
  const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  return (
    count(path, /\*+|\{[^{},]*,/g) > 6 ||
    count(path, /\*\*/g) > 2 ||
    path.split("/").some((name) => count(name, /\*+/g) > 2)
  );
}

/** The path after `Create:`, `Edit:` or `Delete:`. */
export function readFilePath({ line, label, value }: Bullet, report: ProblemReport): string | undefined {
  const code = onlyCode(value);
  if (code === undefined) {
    return report.error(line, `"${label}:" takes one path in a code span and nothing else, as in \`src/app.ts\`.`);
  }
  const path = readPath(code, line, report);
  if (path?.endsWith("/")) {
    return report.error(line, `The path ${quoted(path)} is a directory. Name each file, or use a glob with "Edit:".`);
  }
  if (path === undefined || label === "Edit" || !isGlob(path)) return path;
  return report.error(line, `Only "Edit:" may be a glob. Name each file to ${label.toLowerCase()}.`);
}

/** A test file after `Breaks:`, and what stops being true. */
export function readBreak({ line, value }: Bullet, report: ProblemReport): Break | undefined {
  if (saysNone(value)) return undefined;
  const span = leadingCode(value);
  const text = tidy(span?.rest.replace(/^\s*[:：,.–—-]/, "") ?? "");
  if (!span || text === "") {
    const example = "`test/total.test.js`: totals are no longer rounded";
    return report.error(
      line,
      `"Breaks:" takes a test file in a code span, then what stops being true, as in ${example}.`,
    );
  }
  const path = readPath(span.code, line, report);
  if (path?.endsWith("/")) return report.error(line, `The path ${quoted(path)} is a directory. Name each test file.`);
  return path === undefined ? undefined : { path, text };
}

/** A command or a path from a code span. It must be exactly what a reader of the rendered page sees. */
function readLiteral(code: string, line: number, report: ProblemReport): string | undefined {
  const invisible = INVISIBLE.exec(code);
  if (invisible) {
    return report.error(line + code.slice(0, invisible.index).split("\n").length - 1, invisibleCharacter(invisible[0]));
  }
  if (code.includes("\\\n")) {
    return report.error(line, "A backslash does not continue a line inside a code span. Write it on one line.");
  }
  return code.replaceAll("\n", " ").trim();
}
