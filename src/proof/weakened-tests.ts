import { isNamedAsTest, isTestFile } from "./file-kinds.ts";
import { type Finding, inBackticks, type JudgedFile, weakened } from "./finding.ts";
import { blankNonCode, blocksAt, languageOf } from "./languages.ts";

/** Something that turns tests off, such as `it.skip`. `test` is the name of the nearest test that it affects. */
type Marker = { text: string; line: number; test: string };
/** A test whose name is computed has the name "". */
type Tests = { names: string[]; markers: Marker[]; assertions: number };
type TestFile = { path: string; before: Tests; after: Tests };

/**
 * What makes tests prove less, whether or not the task lists their files. Tests are counted across the whole change,
 * so renaming or moving one is no finding.
 */
export function weakenedTests(changes: JudgedFile[], isPlannedDeletion: (file: JudgedFile) => boolean): Finding[] {
  const files = changes.map((file) => ({
    path: file.path,
    before: readTests(file.path, file.before),
    after: readTests(file.path, file.after),
    isDeletedByPlan: isPlannedDeletion(file),
  }));
  const namesAfter = new Set(files.flatMap(({ after }) => after.names));
  // A test that moved out of a planned deletion is not new, and so cannot make up for one that was removed.
  const counted = files.map(({ path, before, after, isDeletedByPlan }) => {
    const names = before.names.filter((name) => !isDeletedByPlan || namesAfter.has(name));
    return { path, before: { ...before, names }, after };
  });
  const removed = removedTests(counted);
  // A test that moved to a file which no runner looks for is gone too.
  const hidden = removed.length > 0 ? [] : removedTests(counted.filter(({ path }) => isRunByName(path)));
  return [
    ...newMarkers(files, namesAfter),
    ...removed,
    ...hidden,
    ...files.flatMap(lostAssertions),
    ...emptiedScripts(files.filter(({ isDeletedByPlan }) => !isDeletedByPlan)),
  ];
}

function isRunByName(path: string): boolean {
  return isNamedAsTest(path) || path.endsWith(".rs") || path.includes("__tests__/");
}

function removedTests(files: TestFile[]): Finding[] {
  const growth = ({ before, after }: TestFile): number => after.names.length - before.names.length;
  if (files.reduce((sum, file) => sum + growth(file), 0) >= 0) return [];
  const remaining = new Set(files.flatMap(({ after }) => after.names));
  const goneFrom = ({ before }: TestFile): string[] => before.names.filter((name) => name && !remaining.has(name));
  const withNamesGone = files.filter((file) => goneFrom(file).length > 0);
  const shrunk = files.filter((file) => growth(file) < 0);
  // The best evidence of where they went missing is a file that has both fewer tests and names that are gone.
  const suspects =
    [withNamesGone.filter((file) => shrunk.includes(file)), withNamesGone].find(({ length }) => length > 0) ?? shrunk;
  return suspects.map((file) => {
    const gone = goneFrom(file);
    const named =
      gone.slice(0, 3).map(inBackticks).join(", ") + (gone.length > 3 ? ` and ${gone.length - 3} more` : "");
    const had = file.before.names.length;
    const counts = `had ${had} ${had === 1 ? "test" : "tests"} and now has ${file.after.names.length || "none"}.`;
    return weakened(file.path, null, named === "" ? counts : `${counts} No longer run: ${named}.`);
  });
}

function newMarkers(files: TestFile[], namesAfter: Set<string>): Finding[] {
  const old = files.flatMap(({ before }) => before.markers);
  const takeOld = (matches: (marker: Marker) => boolean): boolean => {
    const index = old.findIndex(matches);
    return index >= 0 && old.splice(index, 1).length > 0;
  };
  const namesBefore = new Set(files.flatMap(({ before }) => before.names));
  // The same marker on another test is old only if a rename or a new test explains it.
  const isExplained = (from: string, to: string): boolean => !namesAfter.has(from) || !namesBefore.has(to);
  return files
    .flatMap(({ path, after }) => after.markers.map((marker) => ({ path, ...marker })))
    .filter(({ text, test }) => !takeOld((marker) => marker.text === text && marker.test === test))
    .filter(({ text, test }) => !takeOld((marker) => marker.text === text && isExplained(marker.test, test)))
    .map(({ path, line, text }) => {
      const marker = `${inBackticks(text)} on line ${line}`;
      return weakened(path, line, `has a new ${marker}, which can keep tests from running or failing.`);
    });
}

function lostAssertions({ path, before, after }: TestFile): Finding[] {
  if (before.assertions === 0 || after.assertions > 0 || after.names.length === 0) return [];
  return [weakened(path, null, "still has tests, but none of them asserts anything now.")];
}

/** A test can be a plain script, with assertions and no named tests. Those may move to another file, but not vanish. */
function emptiedScripts(files: TestFile[]): Finding[] {
  if (files.reduce((sum, { before, after }) => sum + after.assertions - before.assertions, 0) >= 0) return [];
  return files
    .filter(({ path, before, after }) => isNamedAsTest(path) && before.names.length + after.names.length === 0)
    .filter(({ before, after }) => before.assertions > 0 && after.assertions === 0)
    .map(({ path }) => weakened(path, null, "had assertions, and now has none."));
}

/** What a file's source says about its tests, by patterns: nothing is parsed or run. */
function readTests(path: string, source: string | null): Tests {
  const language = languageOf(path);
  if (source === null || language === null || !(isTestFile(path) || path.endsWith(".rs"))) {
    return { names: [], markers: [], assertions: 0 };
  }
  const code = blankNonCode(source, language);
  const tests = [...code.matchAll(language.test)].map((found) => ({
    start: found.index,
    end: found.index + found[0].length,
    name: source.slice(...(found.indices?.groups?.name ?? [0, 0])).replace(/^["'`]|["'`]$/g, ""),
  }));
  const next = (offset: number): string => tests.find(({ end }) => end > offset)?.name ?? "";
  const previous = (offset: number): string => tests.findLast(({ start }) => start <= offset)?.name ?? "";
  const find = (text: string, pattern: RegExp | undefined, testAt: (offset: number) => string): Marker[] =>
    [...(pattern ? text.matchAll(pattern) : [])].map((found) => ({
      text: found[0].replace(/\s+/g, " ").replace(/:$/, "").trim(),
      line: source.slice(0, found.index).split("\n").length,
      test: testAt(found.index),
    }));
  const testCode = isTestFile(path) ? code : inlineTestCode(path, code);
  return {
    names: tests.map(({ name }) => name),
    markers: [
      ...find(code, language.markerBefore, next),
      ...find(code, language.markerInside, previous),
      ...find(source, language.directives, () => ""),
    ],
    assertions: testCode.match(language.assertion)?.length ?? 0,
  };
}

/** The `#[cfg(test)]` and `#[test]` items of a Rust source file; empty for other languages. */
export function inlineTestCode(path: string, source: string): string {
  const language = languageOf(path);
  if (language === null || !path.endsWith(".rs")) return "";
  return blocksAt(blankNonCode(source, language), /#\[(?:cfg\(test\)|(?:\w+::)*test)\]/g)
    .map(({ start, text }) => source.slice(start, start + text.length))
    .join("");
}
