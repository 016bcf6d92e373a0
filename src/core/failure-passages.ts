/** How compilers and test runners announce a failure. A bare "error" is missing, as passing tests are often named so. */
const signOfFailure = new RegExp(
  [
    /^[ \t]{0,40}(?:not ok\b|[✖✗✘×●] |E {3}|Traceback |panic:)/,
    /(?:Error|Exception)(?: \[\w{1,60}\])?:|\b(?:error|fatal)(?:\[\w{1,20}\]| [A-Z]{1,4}\d{1,6})?:/,
    /\b(?:FAIL|FAILED|FAILURE|FATAL|ERROR)\b|\bpanicked at\b|\b[Aa]ssertion failed\b|\bSegmentation fault\b/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gm",
);

const CHARS_BEFORE = 160;
const CHARS_AFTER = 400;

/** The furthest that a passage reaches from its sign, in UTF-8. */
export const passageReachBytes = 3 * CHARS_AFTER;

/**
 * The first passages of a command's output that tell of a failure, each with the values that follow it, for when the
 * rest has to go. A line that differs from an earlier one in its numbers alone is log noise, and is left out.
 */
export function failurePassages(output: string, maxBytes: number): string {
  const passages: string[] = [];
  const seen = new Set<string>();
  let room = maxBytes;
  let end = 0;
  for (const { index } of output.matchAll(signOfFailure)) {
    const before = output.slice(Math.max(0, index - CHARS_BEFORE), index).replace(/^.*\n/s, "");
    const after = output.slice(index, index + CHARS_AFTER);
    const line = (before + after.replace(/\n.*/s, "")).replace(/\d+/g, "0");
    if (seen.has(line)) continue;
    seen.add(line);
    if (index + after.search(/\n|$/) <= end) continue;

    const wholeLines = after.length < CHARS_AFTER ? after : after.replace(/\n[^\n]*$/, "");
    const passage = (before + wholeLines).replace(/\p{Surrogate}/gu, "").trimEnd();
    room -= Buffer.byteLength(`${passage}\n…\n`);
    if (room < 0) break;
    passages.push(passage);
    end = index + wholeLines.length;
  }
  return passages.join("\n…\n");
}
