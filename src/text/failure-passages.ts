import { keepEnd, keepStart } from "./cut.ts";

/** How test runners and compilers announce a failure. */
const verdict = anyOf(
  /^[ \t]{0,40}(?:not ok\b|[✖✗✘×●] |E {3}|(?:--- )?FAIL(?:ED)?\b|panic:)/,
  /\bAssertion\w{0,20}Error\b|\berror(?:\[\w{1,20}\]| [A-Z]{1,4}\d{1,6}):|\bpanicked at\b/,
);

/** Tests that pass print these too, so they get only the room that verdicts leave. */
const complaint = anyOf(
  /(?:Error|Exception)(?: \[\w{1,60}\])?:|\b(?:error|fatal):|^Traceback /,
  /\b(?:FAIL|FAILED|FAILURE|FATAL|ERROR)\b|\b[Aa]ssertion failed\b|\bSegmentation fault\b/,
);

const CHARS_BEFORE = 160;
const CHARS_AFTER = 600;
const GAP = "\n…\n";

/** The furthest that a passage reaches from its sign, in UTF-8. */
export const passageReachBytes = 3 * CHARS_AFTER;

/** `lineEnd` is where the line that holds the sign ends. */
type Passage = { start: number; lineEnd: number; end: number };

/** Compilers name the cause first, most test runners last, and some wherever it happens. */
export function excerpt(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const [start, end] = [keepStart(text, maxBytes * 0.2), keepEnd(text, maxBytes * 0.4)];
  const between = text.slice(start.lastIndexOf("\n") + 1, text.length - end.length + end.indexOf("\n") + 1);
  return [start, failurePassages(between, maxBytes * 0.4), end].filter(Boolean).join("\n");
}

/** The first passages of a command's output that tell of a failure, each with the values that follow it. */
export function failurePassages(output: string, maxBytes: number): string {
  const kept: Passage[] = [];
  let room = maxBytes;
  for (const sign of [verdict, complaint]) {
    for (const passage of passagesAt(sign, output)) {
      if (kept.some(({ start, end }) => start <= passage.start && passage.lineEnd <= end)) continue;
      const size = Buffer.byteLength(output.slice(passage.start, passage.end) + GAP);
      if (size > room) break;
      room -= size;
      kept.push(passage);
    }
  }
  return kept
    .sort((a, b) => a.start - b.start)
    .map(({ start, end }, index) => output.slice(start, Math.min(end, kept[index + 1]?.start ?? end)).trimEnd())
    .join(GAP)
    .replace(/\p{Surrogate}/gu, "");
}

/** A line that differs from an earlier one in its numbers alone is log noise, and is left out. */
function* passagesAt(sign: RegExp, output: string): Generator<Passage> {
  const seen = new Set<string>();
  for (const { index } of output.matchAll(sign)) {
    const near = output.slice(Math.max(0, index - CHARS_BEFORE), index);
    const before = near.slice(near.lastIndexOf("\n") + 1);
    const after = output.slice(index, index + CHARS_AFTER);
    const [restOfLine = ""] = after.split("\n", 1);
    const line = (before + restOfLine).replace(/\d+/g, "0");
    if (seen.has(line)) continue;
    seen.add(line);
    const wholeLines = after.length < CHARS_AFTER ? after : after.replace(/\n[^\n]*$/, "");
    yield { start: index - before.length, lineEnd: index + restOfLine.length, end: index + wholeLines.length };
  }
}

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), "gm");
}
