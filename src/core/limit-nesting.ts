const marker = String.raw`(?:[ \t]{0,4}(?:>|(?:[-+*]|\d{1,9}[.)])[ \t]))`;
const tooDeep = new RegExp(`^(${marker}{64})${marker}+`, "gm");

/**
 * Drops a line's list and quote markers after the 64th. The Markdown parser's time grows with the square of their
 * number, so one comment could otherwise hold the server for minutes.
 */
export function limitNesting(markdown: string): string {
  return markdown.replace(tooDeep, "$1");
}
