import { stripVTControlCharacters } from "node:util";

/** With LF line endings, and without terminal colours or characters that hide or reorder text. */
export function printable(text: string): string {
  return dropInvisible(stripVTControlCharacters(text).replace(/\r\n|[\r\v\f\u0085\u2028\u2029]/g, "\n"));
}

export function oneLine(text: string): string {
  return printable(text)
    .replace(/\s+/g, (space) => (space.includes("\n") ? " " : space))
    .trim();
}

const joiningScripts = "Arab Syrc Nkoo Mong Deva Beng Guru Gujr Orya Taml Telu Knda Mlym Sinh Tibt Mymr Khmr"
  .split(" ")
  .map((script) => String.raw`\p{scx=${script}}`)
  .join("");

const asTags = (letters: string): string =>
  String.fromCodePoint(...[...letters].map((letter) => 0xe0000 + letter.charCodeAt(0)));

// Each allows one invisible character where it changes what is drawn, so a run of them cannot carry a message.
const needed = [
  String.raw`\u{1F3F4}(?:${["gbeng", "gbsct", "gbwls"].map(asTags).join("|")})\u{E007F}`,
  String.raw`(?<=\p{Extended_Pictographic}[\uFE0F\p{Emoji_Modifier}]?)\u200D(?=\p{Extended_Pictographic})`,
  String.raw`(?<=\p{Extended_Pictographic})[\uFE0E\uFE0F]`,
  String.raw`(?<=[0-9#*])\uFE0F(?=\u20E3)`,
  String.raw`(?<=[${joiningScripts}])[\u200C\u200D]`,
  String.raw`(?<=\p{sc=Han})[\uFE00-\uFE02\u{E0100}-\u{E01EF}]`,
  String.raw`(?<=[\u1820-\u18AA])[\u180B-\u180F]`,
];
const invisible = String.raw`(?![\t\n\r])[\p{Default_Ignorable_Code_Point}\p{Cc}\uFFF9-\uFFFB]`;
const neededOrInvisible = new RegExp(`(${needed.join("|")})|${invisible}`, "gu");

/** Drops control, zero-width, tag and direction characters, but for those that emoji and scripts are spelled with. */
export function dropInvisible(text: string): string {
  return text.replace(neededOrInvisible, "$1");
}
