import { posix } from "node:path";
import { runsProjectCheck } from "../plan/shell/project-checks.ts";
import type { ProbeResult } from "./proof.ts";

// An exit code says that a command failed. These read its output for the little more that is needed: who failed.

/** The lines of a failure that the passing run did not print. Counts and times differ anyway, so they do not count. */
export function newLines(failing: string, passing: string): string {
  const shape = (line: string): string => line.replace(/\(?\d[\d.]*\s*m?s\)?|\d+/g, "").trim();
  const known = new Set(passing.split("\n").map(shape));
  return failing
    .split("\n")
    .filter((line) => !known.has(shape(line)))
    .join("\n");
}

/** Runners escape and wrap punctuation, each in its own way. */
function wordsOf(text: string): string {
  return text.replace(/[^\p{L}\p{N}_\n]+/gu, " ").trim();
}

/** What of a test's name a runner prints as it is: the longest part between placeholders such as `%s`. */
function fixedPartOf(name: string): string {
  const parts = name.split(/[$#]\{[^}]*\}|%[a-z#]|\$[\w.]+|\\./).map(wordsOf);
  return parts.reduce((longest, part) => (part.length > longest.length ? part : longest), "");
}

/** Those of the tests that the text names. */
export function namedIn<T extends { name: string }>(text: string, tests: T[]): T[] {
  const words = ` ${wordsOf(text).replaceAll("\n", " \n ")} `;
  return tests.filter(({ name }) => fixedPartOf(name) !== "" && words.includes(` ${fixedPartOf(name)} `));
}

/** The code did not compile, or failed while the tests were importing it. */
const neverRan =
  /^\W*(?:Syntax|Indentation)Error\b|\berror (?:TS|CS)\d+|\[(?:build|setup) failed\]|^error: could not compile|COMPILATION ERROR|Compilation failed|errors? during collection|ImportError while|Failed to import test module|Failed Suites|Test suite failed to run|Exception during run|error occurred while loading|(?:Parse|Fatal) error:/m;

/** What runners print for a failed test, and linters and coverage limits never do. */
const testFailed =
  /Assertion\w*(?:Error|Exception)|ERR_ASSERTION|\bexpect\(received|^\W*(?:FAILED|FAIL|Failed) |^\s*--- FAIL|panicked at|<<< (?:FAILURE|ERROR)|\b\d+ (?:failing|failed|failures?)\b|^\s*at (?:Test|TestContext)\.|^\s*(?:Test|TestContext)\.|^Failed examples|^FAILURES!/m;

/** Those of the tests that a runner's report of failed tests names. */
export function failedTests<T extends { name: string }>(failure: string, tests: T[]): T[] {
  return testFailed.test(failure) ? namedIn(failure, tests) : [];
}

/** Taking new tests away fails such a limit, whatever the old ones do. */
export function isCoverageLimit(failure: string): boolean {
  return (
    /coverage.*(?:threshold|not m[ee]+t|less than|fail.under|not reached)/i.test(failure) && !testFailed.test(failure)
  );
}

type Run = { command: string; exitCode: number | null; output: string };

/** Whether a failed command did not find its program, or the test that it names. */
export function neverStarted({ command, exitCode, output }: Run): boolean {
  const files = command.match(/[\w-]+(?:\.\w+)+/g) ?? [];
  const complaints = output.match(/^.*(?:cannot find|could not find|not found|no such file).*$/gim) ?? [];
  return (
    exitCode === 126 ||
    exitCode === 127 ||
    /no tests? (?:files )?(?:found|ran)/i.test(output) ||
    complaints.some((line) => files.some((file) => line.includes(file)))
  );
}

/** `objected`: the command failed, but not in a test. A linter, a formatter or a `grep` saw the text of the probe. */
export type CommandVerdict = ProbeResult["verdict"] | "objected";

/** What one command made of a probe in `path`. `freshTests` are the tests that the change added or edited. */
export function commandVerdict(path: string, run: Run, passing: Run, freshTests: { name: string }[]): CommandVerdict {
  if (run.exitCode === 0) return "survived";
  const failure = newLines(run.output, passing.output);
  if (run.exitCode === null || neverRan.test(failure)) return "void";
  const haveNames = freshTests.length > 0 && freshTests.every(({ name }) => fixedPartOf(name) !== "");
  const isNamed = namedIn(failure, freshTests).length > 0;
  if (!testFailed.test(failure)) {
    const isBlamed = failure.includes(posix.basename(path)) || (failure.trim() === "" && run.command.includes(path));
    // A test that is a plain script may just exit with 1.
    return !isBlamed && (isNamed || freshTests.length === 0) ? "caught" : "objected";
  }
  const isCut = ({ output }: Run): boolean => /^\[\d+ bytes cut/m.test(output);
  const neverTells = isCut(passing) || /\s(?:-x|--bail|--maxfail|-failfast|--fail-fast)\b/.test(run.command);
  if (isNamed || !haveNames || neverTells) return "caught";
  // So much failed that some names are lost. A smaller probe will tell.
  return isCut(run) ? "void" : "old-tests";
}

/** A panic ends Go's whole test run. If an older test's did, this is the command with the change's own tests alone. */
export function afterPanic({ command, output }: Run, freshTests: { name: string }[]): string | null {
  const names = freshTests.map(({ name }) => name).filter((name) => /^(?:Test|Example|Fuzz)\w*$/.test(name));
  if (!/^panic: /m.test(output) || names.length === 0) return null;
  return `export GOFLAGS="$GOFLAGS "'-run=^(${names.join("|")})$'; ${command}`;
}

/** An objection leaves the word to the other commands, if one of them runs tests. */
export function probeVerdict(verdicts: { command: string; verdict: CommandVerdict }[]): ProbeResult["verdict"] {
  const has = (wanted: CommandVerdict): boolean => verdicts.some(({ verdict }) => verdict === wanted);
  const decisive = (["caught", "old-tests", "void"] as const).find(has);
  if (decisive) return decisive;
  const testsPassed = verdicts.some(
    ({ command, verdict }) =>
      verdict === "survived" && /test|spec|mocha|jest|\b(?:tap|ava)\b/i.test(command) && runsProjectCheck(command),
  );
  return !has("objected") || testsPassed ? "survived" : "void";
}
