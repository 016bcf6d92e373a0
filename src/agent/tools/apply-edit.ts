import { distance } from "fastest-levenshtein";

/** Consecutive lines, of which the first has the number `line`. */
export type FilePassage = { line: number; lines: string[] };

type Edit =
  /** `ignored` is null for an exact match. `passage` is the new text, as it was put in. */
  | { kind: "edited"; text: string; passage: FilePassage; ignored: Tolerance | null }
  | { kind: "ambiguous"; lines: number[]; more: boolean }
  | { kind: "missed"; nearest: FilePassage | null };

const maxMatches = 10;

const toLf = (text: string): string => text.replaceAll("\r\n", "\n");

/** Replaces the one occurrence of `oldText`, which is not empty. LF and CRLF match each other. */
export function applyEdit(file: string, oldText: string, newText: string): Edit {
  const bom = file.startsWith("\uFEFF") ? "\uFEFF" : "";
  const raw = file.slice(bom.length);
  const text = toLf(raw);
  const withoutBom = (given: string): string => (bom && given.startsWith(bom) ? given.slice(1) : given);
  const [wanted, given] = [toLf(withoutBom(oldText)), toLf(withoutBom(newText))];
  const lineAt = (offset: number): number => text.slice(0, offset).split("\n").length;

  const { spans, ignored } = findPassages(text, wanted, maxMatches + 1);
  const [span] = spans;
  if (!span) return { kind: "missed", nearest: findNearest(text, wanted) };
  if (spans.length > 1) {
    const lines = spans.slice(0, maxMatches).map(({ start }) => lineAt(start));
    return { kind: "ambiguous", lines, more: spans.length > maxMatches };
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

/** The indentation that the file has, for each indentation that the model quoted. */
type Indents = Map<string, string>;

/**
 * Carries a replacement over to a passage that the model quoted loosely. `found` and `quoted` agree line by line. Lines
 * that the model repeated stay as the file has them, and new ones get the file's indentation.
 */
function fitReplacement(found: string, quoted: string, replacement: string): string {
  const foundLines = found.split("\n");
  const quotedLines = quoted.split("\n");
  const newLines = replacement.split("\n");

  const indents: Indents = new Map();
  for (const [index, line] of quotedLines.entries()) {
    if (line.trim() && !indents.has(indentOf(line))) indents.set(indentOf(line), indentOf(foundLines[index] ?? ""));
  }

  const fitted = newLines.map((line, index) => {
    const fromEnd = quotedLines.length - (newLines.length - index);
    const same = [index, fromEnd].find((at) => quotedLines[at] === line);
    if (line.trim() === "") return index === newLines.length - 1 ? line : (foundLines[same ?? -1] ?? line);
    return foundLines[same ?? quotedLines.indexOf(line)] ?? reindent(line, indents);
  });
  const fileLacksLastBreak = quotedLines.length > foundLines.length;
  return fileLacksLastBreak ? fitted.join("\n").replace(/\n$/, "") : fitted.join("\n");
}

function reindent(line: string, indents: Indents): string {
  const indent = indentOf(line);
  const gap = ([quoted]: [string, string]): number => Math.abs(indent.length - quoted.length);
  const [quoted, actual] = [...indents].reduce((a, b) => (gap(b) < gap(a) ? b : a));

  const steps = Math.round((indent.length - quoted.length) * widthRatio(indents));
  const unit = [...indents.values()].join("")[0] ?? indent[0] ?? " ";
  const fitted = steps < 0 ? actual.slice(0, Math.max(0, actual.length + steps)) : actual + unit.repeat(steps);
  return fitted + line.slice(indent.length);
}

/** Characters of the file's indentation for one of the model's: 1/4 where it wrote four spaces for a tab, else 1. */
function widthRatio(indents: Indents): number {
  const mixed = [...indents].find(([quoted, actual]) => quoted && actual && quoted[0] !== actual[0]);
  return mixed ? mixed[1].length / mixed[0].length : 1;
}

function indentOf(line: string): string {
  return line.slice(0, line.length - line.trimStart().length);
}

type TextRange = { start: number; end: number };

type Tolerance = "trailing spaces" | "indentation" | "typographic punctuation";

/** From the strictest. None accepts a different word: a guess that lands in the wrong place is worse than a miss. */
const tolerances: [Tolerance, (line: string) => string][] = [
  ["trailing spaces", (line) => line.trimEnd()],
  ["indentation", (line) => line.trim()],
  ["typographic punctuation", plainLine],
];

/** Up to `limit` matches of the strictest kind that has any. A tolerant match is of whole lines. Texts end lines in LF. */
function findPassages(text: string, wanted: string, limit: number): { spans: TextRange[]; ignored: Tolerance | null } {
  const exact: TextRange[] = [];
  for (let at = text.indexOf(wanted); wanted && at !== -1 && exact.length < limit; at = text.indexOf(wanted, at + 1)) {
    exact.push({ start: at, end: at + wanted.length });
  }
  if (exact.length === 0 && wanted.trim() !== "") {
    for (const [ignored, simplify] of tolerances) {
      const spans = findLines(text, wanted, simplify).slice(0, limit);
      if (spans.length > 0) return { spans, ignored };
    }
  }
  return { spans: exact, ignored: null };
}

function findLines(text: string, wanted: string, simplify: (line: string) => string): TextRange[] {
  const lines = text.split("\n");
  const simple = lines.map(simplify);
  const wantedLines = linesOf(wanted).map(simplify);
  const spans: TextRange[] = [];
  let start = 0;
  for (const [first, line] of lines.entries()) {
    if (wantedLines.every((each, index) => each === simple[first + index])) {
      const end = start + lines.slice(first, first + wantedLines.length).join("\n").length;
      spans.push({ start, end: Math.min(text.length, wanted.endsWith("\n") ? end + 1 : end) });
    }
    start += line.length + 1;
  }
  return spans;
}

const linesAround = 2;
const minSimilarity = 0.3;

/** The lines most like `wanted`, with a little context, to show after a miss. Null when nothing is alike. */
function findNearest(text: string, wanted: string): FilePassage | null {
  const lines = linesOf(text);
  const plain = lines.map(plainLine);
  const wantedLines = linesOf(wanted).map(plainLine);
  // Edit distance is too slow for every pair of lines, so it is measured for the longest wanted line alone.
  const longest = wantedLines.reduce((a, b) => (b.length > a.length ? b : a));
  const longestAt = wantedLines.indexOf(longest);

  let best = { first: 0, score: 0 };
  for (const [at, line] of plain.entries()) {
    const first = at - longestAt;
    const equal = wantedLines.filter((each, index) => each !== "" && each === plain[first + index]).length;
    const score = equal + similarity(longest, line);
    if (score > best.score) best = { first, score };
  }
  if (best.score < minSimilarity) return null;
  const from = Math.max(0, best.first - linesAround);
  return { line: from + 1, lines: lines.slice(from, best.first + wantedLines.length + linesAround) };
}

/** From 0 to 1. */
function similarity(wanted: string, line: string): number {
  const [a, b] = [wanted.slice(0, 300), line.slice(0, 300)];
  return a === "" ? 0 : 1 - distance(a, b) / Math.max(a.length, b.length);
}

function linesOf(text: string): string[] {
  return text.replace(/\n$/, "").split("\n");
}

function plainLine(line: string): string {
  return line
    .trim()
    .replace(/[\u2018-\u201B]/g, "'")
    .replace(/[\u201C-\u201F]/g, '"')
    .replace(/[\u2010-\u2015\u2212]/g, "-")
    .replace(/\p{Zs}/gu, " ");
}
