import { withoutEmphasis } from "./inline.ts";

export type Labelled = { label: string; value: string };

// Up to three words and a colon, with bold or italics that close on either side of the colon. A URL is not a label.
const LABEL =
  /^(\*{1,3}|_{1,3}|)(\p{L}[\p{L}\d]{0,30}(?:[\s_-]{1,8}[\p{L}\d]{1,30}){0,2})(?:\1\s*[:：]|\s*[:：]\1)(?!\/\/)/u;

/** Splits `Name: value`. The value stays as it was written. */
export function splitLabel(text: string): Labelled | undefined {
  const plain = withoutEmphasis(text);
  const match = LABEL.exec(plain);
  if (!match?.[2]) return undefined;
  return { label: match[2].replace(/\s+/g, " "), value: plain.slice(match[0].length).trim() };
}

/** `**Rejected:** Redis` becomes `Rejected: Redis`. */
export function withPlainLabel(text: string): string {
  const labelled = /^[*_]/.test(text) && withoutEmphasis(text) === text ? splitLabel(text) : undefined;
  return labelled ? `${labelled.label}: ${labelled.value}`.trim() : text;
}
