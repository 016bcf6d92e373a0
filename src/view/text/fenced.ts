import { printable } from "./printable.ts";
import { breakClosingKeywords, breakMarkers, zeroWidthSpace } from "./triggers.ts";

/** GitHub draws these, or offers to commit them, instead of showing the text. */
const activeLanguage = /^(?:suggestion|mermaid|math|geojson|topojson|stl)/i;

/** A code block that the text cannot close. It must start on a line of its own. */
export function fenced(text: string, language = ""): string {
  // GitHub counts a fence's length only up to 255, so longer runs are split instead of outgrown.
  const body = printable(text).replace(/`{80}/g, `$&${zeroWidthSpace}`).replace(/\n$/, "");
  const longestRun = (body.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  const info = /^[\w+#.-]+$/.test(language) && !activeLanguage.test(language) ? language : "";
  return breakClosingKeywords(breakMarkers(`${fence}${info}\n${body}\n${fence}`));
}
