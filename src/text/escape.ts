import { oneLine, printable } from "./printable.ts";
import { breakClosingKeywords, breakMarkers, breakMentions, zeroWidthSpace } from "./triggers.ts";

const span = /(?<!`)(`+)(?!`)(.*?[^`])\1(?!`)/g;

/** One line, fit for a sentence, heading, list item or table cell. Code spans stay; all else shows as it was typed. */
export function inline(text: string): string {
  const line = oneLine(text);
  const pieces: Piece[] = [];
  let position = 0;
  for (const { 0: whole, 2: content = "", index } of line.matchAll(span)) {
    pieces.push({ kind: "text", value: line.slice(position, index) });
    pieces.push({ kind: "code", value: content.replace(/^ (.+) $/, "$1") });
    position = index + whole.length;
  }
  pieces.push({ kind: "text", value: line.slice(position) });
  return breakClosingKeywords(breakMarkers(paragraph(pieces)));
}

/** Any text as code on one line, fit for the same places as `inline`. */
export function code(text: string): string {
  return breakClosingKeywords(breakMarkers(codeSpan(printable(text))));
}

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

/** Part of a paragraph. Only `markup` is written as it is, so it never holds outside text. */
export type Piece = { kind: "text" | "code" | "markup"; value: string };

const special = new RegExp(
  [
    String.raw`(?<index>(?<=\w)\[\w*\](?![([]))`,
    String.raw`[\x60|[\]]`,
    String.raw`\\(?![\p{L}\p{N} ])`,
    String.raw`(?<! )[*~]|\*(?! )`,
    String.raw`(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])`,
    "<(?![ =])",
    String.raw`&(?=#?\w+;)`,
  ].join("|"),
  "gu",
);
// `\<` would do for Markdown, but leaves a marker's substring in place.
const entities: Record<string, string> = { "<": "&lt;", "&": "&amp;" };
const url = /(https?:\/\/(?:(?!&#?\w+;)[^\s<>`|\\[\]])*[\w/=])/i;
const blockStart = /^(?=#{1,6}(?:\s|$)|>|[-+](?:\s|$)|[-=:][-=: \t]*$)|(?<=^\d{1,9})(?=[.)](?:\s|$))/gm;

/** Markdown that shows the pieces as one paragraph, wherever a line of it starts. */
export function paragraph(pieces: Piece[]): string {
  let markdown = "";
  let inAddress = false;
  for (const { kind, value } of pieces) {
    if (kind === "code") {
      // GitHub extends a bare address to the next space, and would take the span's opening backtick with it.
      markdown += (inAddress ? " " : "") + codeSpan(value);
      inAddress = false;
    } else {
      const words = value.split(/[ \n]/);
      inAddress = (inAddress && words.length === 1) || /:\/\/|www\./i.test(words.at(-1) ?? "");
      markdown += kind === "text" ? escapeText(value) : value;
    }
  }
  return markdown.replace(blockStart, "\\");
}

export function codeSpan(text: string): string {
  const line = text.replaceAll("\n", " ") || " ";
  // Between backticks a pipe needs a backslash in a table and shows that backslash anywhere else; the element works
  // in both. It also spares long delimiters, which GitHub stops matching.
  if (/\||```/.test(line)) return `<code>${escapeText(line)}</code>`;
  const ticks = "`".repeat(line.includes("``") ? 3 : line.includes("`") ? 2 : 1);
  const padding = /^`|`$/.test(line) || (line.startsWith(" ") && line.endsWith(" ") && /[^ ]/.test(line)) ? " " : "";
  return ticks + padding + line + padding + ticks;
}

function escapeText(text: string): string {
  // An escape inside a bare address would become part of the link.
  const escapeUrl = (address: string): string => (escapeWords(address) === address ? address : `<${address}>`);
  return text
    .split(url)
    .map((part, index) => (index % 2 === 0 ? escapeWords(part) : escapeUrl(part)))
    .join("");
}

function escapeWords(text: string): string {
  return breakMentions(text).replace(special, (found, index?: string) => index ?? entities[found] ?? `\\${found}`);
}

/** Any text on one line, for a line of raw HTML such as `<summary>`, where Markdown's escapes do not work. */
export function htmlText(text: string): string {
  const escaped = printable(text)
    .replace(/\s+/g, " ")
    .replace(/[&<]/g, (found) => entities[found] ?? found);
  return breakClosingKeywords(breakMentions(escaped));
}
