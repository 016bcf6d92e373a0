import type { Paragraph } from "./blocks.ts";

/** `source` is the span as written; a code span's `code` is what stands between its backticks. */
export type InlineSpan = { kind: "text"; source: string } | { kind: "code"; source: string; code: string };

/** Finds code spans by CommonMark's rules. The sources of the result add up to `text`. */
export function splitCodeSpans(text: string): InlineSpan[] {
  const spans: InlineSpan[] = [];
  const openers = /\\[\\`]|`+/g;
  const unclosedLengths = new Set<number>();
  let taken = 0;
  for (let opener = openers.exec(text); opener; opener = openers.exec(text)) {
    const { length } = opener[0];
    if (opener[0].startsWith("\\") || unclosedLengths.has(length)) continue;
    const closers = new RegExp(`(?<!\`)\`{${length}}(?!\`)`, "g");
    closers.lastIndex = openers.lastIndex;
    const close = closers.exec(text)?.index;
    if (close === undefined) {
      unclosedLengths.add(length);
      continue;
    }
    const code = text.slice(openers.lastIndex, close);
    spans.push({ kind: "text", source: text.slice(taken, opener.index) });
    taken = close + length;
    spans.push({ kind: "code", source: text.slice(opener.index, taken), code });
    openers.lastIndex = taken;
  }
  spans.push({ kind: "text", source: text.slice(taken) });
  return spans.filter((span) => span.source !== "");
}

/** The code span that `text` starts with, in bold or not, and the text after it. */
export function leadingCode(text: string): { code: string; rest: string } | undefined {
  const emphasis = /^[*_]{0,3}/.exec(text)?.[0] ?? "";
  const [first] = splitCodeSpans(text.slice(emphasis.length));
  if (first?.kind !== "code") return undefined;
  const rest = text.slice(emphasis.length + first.source.length);
  return rest.startsWith(emphasis) ? { code: first.code, rest: rest.slice(emphasis.length) } : undefined;
}

/** The content of `text` if that is one code span, with at most a full stop, comma or semicolon after it. */
export function onlyCode(text: string): string | undefined {
  const span = leadingCode(text);
  return span && /^[.,;]?$/.test(span.rest.trim()) ? span.code : undefined;
}

/** The text on one line, with its wrapping, spacing and italics normalised. Code keeps its inner spacing. */
export function tidy(text: string): string {
  const spans = splitCodeSpans(text).map((span) =>
    span.kind === "code" ? span.source.replaceAll("\n", " ") : tidyText(span.source),
  );
  return spans.join("").trim();
}

function tidyText(text: string): string {
  return text
    .normalize("NFC")
    .replace(/[\u00AD\u200B\u2060\uFEFF]/g, "")
    .replace(/\\?\n/g, " ")
    .replace(/\s+/g, " ")
    .replace(/(?<=^|[ (])_([^_ ](?:[^_]*[^_ ])?)_(?=$|[ ),.:;!?])/g, "*$1*");
}

/** Drops bold or italics that cover the whole text. */
export function withoutEmphasis(text: string): string {
  const marks = /^(?:\*{1,3}|_{1,3})/.exec(text)?.[0];
  if (!marks || !text.endsWith(marks)) return text;
  const inner = text.slice(marks.length, -marks.length);
  return inner === "" || inner.includes(marks) ? text : inner;
}

// Up to three words and a colon, with bold or italics that close on either side of the colon. A URL is not a label.
const LABEL =
  /^(\*{1,3}|_{1,3}|)(\p{L}[\p{L}\d]{0,30}(?:[\s_-]{1,8}[\p{L}\d]{1,30}){0,2})(?:\1\s*[:：]|\s*[:：]\1)(?!\/\/)/u;

/** Splits `Name: value`. The value stays as it was written. */
export function splitLabel(text: string): { label: string; value: string } | undefined {
  const plain = withoutEmphasis(text);
  const match = LABEL.exec(plain);
  if (!match?.[2]) return undefined;
  return { label: match[2].replace(/\s+/g, " "), value: plain.slice(match[0].length).trim() };
}

/** The lines of a paragraph that read `Name: value`, with or without a bullet's marker. */
export function labelledLines(paragraph: Paragraph): { line: number; label: string; value: string }[] {
  return paragraph.text.split("\n").flatMap((text, index) => {
    const labelled = splitLabel(text.replace(/^[-*+]\s+/, ""));
    return labelled ? [{ ...labelled, line: paragraph.line + index }] : [];
  });
}

/** `**Rejected:** Redis` becomes `Rejected: Redis`. */
export function withPlainLabel(text: string): string {
  const labelled = /^[*_]/.test(text) && withoutEmphasis(text) === text ? splitLabel(text) : undefined;
  return labelled ? `${labelled.label}: ${labelled.value}`.trim() : text;
}
