import { posix } from "node:path";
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

type Run = { command: string; exitCode: number | null; output: string };

/** Whether the tests caught a probe in `path`. `freshTests` are the tests that the change added or edited. */
export function probeVerdict(
  path: string,
  run: Run,
  passing: Run,
  freshTests: { name: string }[],
): ProbeResult["verdict"] {
  if (run.exitCode === 0) return "survived";
  const failure = newLines(run.output, passing.output);
  if (run.exitCode === null || neverRan.test(failure)) return "void";
  if (!testFailed.test(failure)) {
    // A linter, a `grep` and an error on import name the faulty file. A script that just exits with 1 does not.
    const isBlamed = failure.includes(posix.basename(path)) || (failure.trim() === "" && run.command.includes(path));
    return isBlamed ? "void" : "caught";
  }
  const canTell =
    freshTests.length > 0 &&
    freshTests.every(({ name }) => fixedPartOf(name) !== "") &&
    !/^\[\d+ bytes cut/m.test(run.output) &&
    !/\s(?:-x|--bail|--maxfail|-failfast|--fail-fast)\b/.test(run.command);
  return !canTell || namedIn(failure, freshTests).length > 0 ? "caught" : "old-tests";
}
