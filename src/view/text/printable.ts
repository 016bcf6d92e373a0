import { stripVTControlCharacters } from "node:util";
import { dropInvisible } from "../../core/invisible-characters.ts";

/** With LF line endings, and without terminal colours or characters that hide or reorder text. */
export function printable(text: string): string {
  return dropInvisible(stripVTControlCharacters(text).replace(/\r\n|[\r\v\f\u0085\u2028\u2029]/g, "\n"));
}

export function oneLine(text: string): string {
  return printable(text)
    .replace(/\s+/g, (space) => (space.includes("\n") ? " " : space))
    .trim();
}
