import { oneLine } from "./printable.ts";

// GitHub looks for mentions and closing keywords after it has resolved escapes and entities, so neither stops them.
// A zero-width space does, and leaves the text looking the same.
export const zeroWidthSpace = "\u200B";

const keyword = "(?<![a-z])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?![a-z0-9])";
const gap = String.raw`[\s:*_~\\[(<>\x60]{0,200}`;
const reference = String.raw`[\w./\\-]{0,200}#\d|gh-\d|\S{1,300}/(?:issues|pull)/\d`;

/** A closing keyword and what separates it from the issue that it would close. */
const closingKeyword = new RegExp(`${keyword}${gap}(?=${reference})`, "gi");

/** For code as well: a squash merge can make a description a commit message, where backticks mean nothing. */
export function breakClosingKeywords(text: string): string {
  return text.replace(closingKeyword, (found) => found.slice(0, 1) + zeroWidthSpace + found.slice(1));
}

/** For code as well: markers are found by substring. */
export function breakMarkers(text: string): string {
  return text.replace(/<!(?=--[\s/]*planfirst)/gi, `<!${zeroWidthSpace}`);
}

/** Leaves `name@example.com` and `react@19` alone, which mention nobody. */
export function breakMentions(text: string): string {
  return text.replace(/[a-z0-9]@[\w.-]+|@(?=\w|$)/gi, (found) => (found === "@" ? `@${zeroWidthSpace}` : found));
}

const skipsCi = /\[(\s*(?:(?:skip|no)[\s_-]+\w+|\w+[\s_-]+skip)\s*)\]/gi;
const trailer = /^(skip-checks|plan-task|[\w-]+-by)\s*:/i;

/** One plain line for a commit message or a PR's title. It closes no issue, mentions nobody and skips no CI. */
export function commitText(text: string): string {
  const line = oneLine(text)
    .replace(skipsCi, "($1)")
    .replace(trailer, "$1,")
    .replace(closingKeyword, (found) => `${found}${/[\s[(<`]$/.test(found) ? "" : " "}issue `);
  return breakMentions(breakMarkers(line));
}
