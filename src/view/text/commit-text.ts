import { oneLine } from "./printable.ts";
import { breakMarkers, breakMentions, closingKeyword } from "./triggers.ts";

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
