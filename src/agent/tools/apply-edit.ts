import { findNearest, findPassages, type Tolerance } from "./find-passage.ts";
import { fitReplacement } from "./fit-replacement.ts";

/** Consecutive lines, of which the first has the number `line`. */
export type Passage = { line: number; lines: string[] };

export type Edit =
  /** `ignored` is null for an exact match. `passage` is the new text, as it was put in. */
  | { kind: "edited"; text: string; passage: Passage; ignored: Tolerance | null }
  | { kind: "ambiguous"; lines: number[]; more: boolean }
  | { kind: "missed"; nearest: Passage | null };

const mostPlaces = 10;

/** Replaces the one occurrence of `oldText`, which is not empty. LF and CRLF match each other. */
export function applyEdit(file: string, oldText: string, newText: string): Edit {
  const bom = file.startsWith("\uFEFF") ? "\uFEFF" : "";
  const raw = file.slice(bom.length);
  const text = toLf(raw);
  const withoutBom = (given: string): string => (bom && given.startsWith(bom) ? given.slice(1) : given);
  const [wanted, given] = [toLf(withoutBom(oldText)), toLf(withoutBom(newText))];
  const lineAt = (offset: number): number => text.slice(0, offset).split("\n").length;

  const { spans, ignored } = findPassages(text, wanted, mostPlaces + 1);
  const [span] = spans;
  if (!span) return { kind: "missed", nearest: findNearest(text, wanted) };
  if (spans.length > 1) {
    const lines = spans.slice(0, mostPlaces).map(({ start }) => lineAt(start));
    return { kind: "ambiguous", lines, more: spans.length > mostPlaces };
  }

  const found = text.slice(span.start, span.end);
  const replacement = ignored ? fitReplacement(found, wanted, given) : given;
  return {
    kind: "edited",
    text: bom + splice(raw, span.start, found, replacement),
    passage: { line: lineAt(span.start), lines: replacement.split("\n") },
    ignored,
  };
}

function toLf(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

/**
 * `start`, `found` and `replacement` are in terms of the text with LF endings. What the two share at either end is left
 * alone, so lines that were quoted only to find the place keep their endings in a file that mixes both kinds.
 */
function splice(raw: string, start: number, found: string, replacement: string): string {
  const shorter = Math.min(found.length, replacement.length);
  let head = 0;
  while (head < shorter && found[head] === replacement[head]) head++;
  let tail = 0;
  while (head + tail < shorter && found.at(-1 - tail) === replacement.at(-1 - tail)) tail++;

  const from = rawOffset(raw, start + head);
  const to = rawOffset(raw, start + found.length - tail);
  const inserted = replacement.slice(head, replacement.length - tail).replaceAll("\n", lineEndingAt(raw, from));
  return raw.slice(0, from) + inserted + raw.slice(to);
}

function rawOffset(raw: string, lfOffset: number): number {
  let offset = 0;
  for (let passed = 0; passed < lfOffset; passed++) offset += raw.startsWith("\r\n", offset) ? 2 : 1;
  return offset;
}

/** A last line without an ending follows the line before it. */
function lineEndingAt(raw: string, offset: number): string {
  const next = raw.indexOf("\n", offset);
  return raw[(next === -1 ? raw.lastIndexOf("\n") : next) - 1] === "\r" ? "\r\n" : "\n";
}
