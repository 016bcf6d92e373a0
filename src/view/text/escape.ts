import { breakMentions } from "./triggers.ts";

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
