import type { Problem } from "../plan.ts";

const MAX_LINES_OR_BULLETS = 5000;
const MAX_NESTING_COLUMNS = 120;

const NESTING = /^(?:[ \t>]|(?:[-*+]|\d{1,9}[.)])(?=[ \t]|$))*/;
const PASTED_BULLET = /^([ \t]*)[•◦▪](?=[ \t])/;
const MARKERS = /^[\p{Zs}\t#*+\-•◦▪]*/u;

/** Splits at any line ending, and undoes what editors do to the edges of a line. Line numbers stay the same. */
export function splitLines(text: string): string[] {
  // DOS tools end a file with Ctrl-Z.
  const body = text.endsWith("\x1a") ? text.slice(0, -1) : text;
  const lines = body.split(/\r{0,2}\n|\r/).map((line) =>
    line
      .replace(/^\uFEFF+/, "")
      .replace(MARKERS, (markers) => markers.replace(/\p{Zs}/gu, " "))
      .replace(PASTED_BULLET, "$1-")
      .trimEnd(),
  );
  return lines.slice(0, lines.findLastIndex((line) => line !== "") + 1);
}

/** The Markdown parser recurses on nesting and is quadratic in lines and bullets, so those are bounded before it runs. */
export function findExcess(lines: readonly string[]): Problem | undefined {
  let bullets = 0;
  for (const [index, text] of lines.entries()) {
    const line = index + 1;
    const nesting = NESTING.exec(text)?.[0] ?? "";
    if (nesting.replaceAll("\t", "    ").length > MAX_NESTING_COLUMNS) {
      return { line, severity: "error", message: "This line is nested too deeply to read. Flatten it." };
    }
    bullets += nesting.replace(/[ \t\d]/g, "").length;
    if (Math.max(line, bullets) > MAX_LINES_OR_BULLETS) {
      const message = `The plan has more than ${MAX_LINES_OR_BULLETS} lines or bullets. Shorten it.`;
      return { line, severity: "error", message };
    }
  }
  return undefined;
}
