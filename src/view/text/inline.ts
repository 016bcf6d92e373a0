import { codeSpan, type Piece, paragraph } from "./escape.ts";
import { oneLine, printable } from "./printable.ts";
import { breakClosingKeywords, breakMarkers } from "./triggers.ts";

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
