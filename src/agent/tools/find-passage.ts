import { distance } from "fastest-levenshtein";

export type TextRange = { start: number; end: number };

export type Tolerance = "trailing spaces" | "indentation" | "typographic punctuation";

/** From the strictest. None accepts a different word: a guess that lands in the wrong place is worse than a miss. */
const tolerances: [Tolerance, (line: string) => string][] = [
  ["trailing spaces", (line) => line.trimEnd()],
  ["indentation", (line) => line.trim()],
  ["typographic punctuation", plainLine],
];

/** Up to `limit` matches of the strictest kind that has any. A tolerant match is of whole lines. Texts end lines in LF. */
export function findPassages(
  text: string,
  wanted: string,
  limit: number,
): { spans: TextRange[]; ignored: Tolerance | null } {
  const exact = wanted === "" ? [] : findExactly(text, wanted, limit);
  if (exact.length === 0 && wanted.trim() !== "") {
    for (const [ignored, simplify] of tolerances) {
      const spans = findLines(text, wanted, simplify).slice(0, limit);
      if (spans.length > 0) return { spans, ignored };
    }
  }
  return { spans: exact, ignored: null };
}

function findExactly(text: string, wanted: string, limit: number): TextRange[] {
  const spans: TextRange[] = [];
  for (
    let start = text.indexOf(wanted);
    start !== -1 && spans.length < limit;
    start = text.indexOf(wanted, start + 1)
  ) {
    spans.push({ start, end: start + wanted.length });
  }
  return spans;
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
export function findNearest(text: string, wanted: string): { line: number; lines: string[] } | null {
  const lines = linesOf(text);
  const plain = lines.map(plainLine);
  const wantedLines = linesOf(wanted).map(plainLine);
  // Edit distance is too slow for every pair of lines, so it is measured for the most telling one alone.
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
