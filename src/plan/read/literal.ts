import type { Report } from "../problems.ts";
import { invisibleCharacter } from "../rules/hidden-text.ts";

// Controls, format characters, and every blank but the space, the tab and the line break.
const INVISIBLE = /[^\P{Cc}\t\n]|[^\P{Z} ]|[\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}\u2800]/u;

/** The content of a code span that is used as it stands, a command or a path, exactly as the rendered page shows it. */
export function readLiteral(code: string, line: number, report: Report): string | undefined {
  const invisible = INVISIBLE.exec(code);
  if (invisible) {
    report.error(line + code.slice(0, invisible.index).split("\n").length - 1, invisibleCharacter(invisible[0]));
    return undefined;
  }
  if (code.includes("\\\n")) {
    report.error(line, "A backslash does not continue a line inside a code span. Write it on one line.");
    return undefined;
  }
  return code.replaceAll("\n", " ").trim();
}
