import { listed } from "../text/wording.ts";
import { isNamedAsTest, isTestFile } from "./file-kinds.ts";
import { type Finding, inBackticks, type JudgedFile, weakened } from "./finding.ts";
import { type Marker, readTests, type Test, type TestFile } from "./read-tests.ts";
import { isFunction, isImport, isString, type SyntaxNode, spelling, tokensIn } from "./syntax.ts";

/** What a change did to one file's tests. */
export type TestChange = {
  file: JudgedFile;
  before: TestFile;
  after: TestFile;
  /**
   * `altered`: something that was there is different or gone. `extended`: all of it is still there, but there is more
   * around the tests, such as a hook, which may affect them. `added`: there are only new tests, imports and rows of tables.
   */
  effect: "altered" | "extended" | "added";
  /** Each old test, and what it became. `now` is undefined if it is gone. */
  old: { test: Test; now: Located | undefined }[];
  /** The tests that check something that no old test did. */
  fresh: Test[];
};

type Located = { path: string; test: Test };

/** For each changed file that is or holds tests. Tests are followed across files, so a move or a rename loses none. */
export function changedTests(files: JudgedFile[]): TestChange[] {
  const read = files
    .map((file) => ({
      file,
      before: readTests(file.path, file.syntax.before),
      after: readTests(file.path, file.syntax.after),
    }))
    .filter(({ file, before, after }) => isTestFile(file.path) || before.inline.length + after.inline.length > 0);
  const located = (side: "before" | "after"): Located[] =>
    read.flatMap((each) => each[side].tests.map((test) => ({ path: each.file.path, test })));
  const successors = follow(located("before"), located("after"));
  const kept = new Set([...successors].flatMap(([test, now]) => (sameCode(test, now.test) ? now.test : [])));

  return read.map(({ file, before, after }) => {
    const old = before.tests.map((test) => ({ test, now: successors.get(test) }));
    const testsStay = old.every(({ test, now }) => now?.path === file.path && sameCode(test, now.test));
    const fresh = after.tests.filter((test) => !kept.has(test));
    // In Python and Ruby, a second function of the same name takes the place of the first.
    const replacesOld = fresh.some(({ name, node }) => isFunction(node) && old.some(({ test }) => test.name === name));
    return {
      file,
      before,
      after,
      old,
      fresh,
      effect: testsStay && !replacesOld ? effectAround(file, before, after) : "altered",
    };
  });
}

function effectAround(file: JudgedFile, before: TestFile, after: TestFile): TestChange["effect"] {
  if (file.status === "added") return "added";
  if (file.status === "deleted") return "altered";
  // Git counts no lines in a binary file.
  if (!wasRead(file)) return file.linesRemoved > 0 || file.linesAdded === 0 ? "altered" : "extended";
  if (!isSubsequence(before.shared, after.shared)) return "altered";
  const oldWords = new Set(file.syntax.before ? tokensIn(file.syntax.before.root).map(spelling) : []);
  if (after.entries.some(({ text, binds }) => binds && oldWords.has(binds) && !before.shared.includes(text)))
    return "extended";
  // An import under another name can give an old name a new meaning.
  const weight = ({ shared, sharedWithoutImports }: TestFile): number =>
    sharedWithoutImports.length + shared.filter((token) => token === "as" || token === ":").length;
  return weight(before) === weight(after) ? "added" : "extended";
}

/** Whether each side that exists has a whole syntax tree. */
export function wasRead({ status, syntax: { before, after } }: JudgedFile): boolean {
  return (status === "added" || before?.hasErrors === false) && (status === "deleted" || after?.hasErrors === false);
}

/** From the surest likeness to the least sure. A test with another name must still check the same things. */
const likenesses: ((was: Located, is: Located) => boolean)[] = [
  (was, is) => was.path === is.path && was.test.name === is.test.name && sameCode(was.test, is.test),
  (was, is) => was.test.name === is.test.name && sameCode(was.test, is.test),
  (was, is) => was.path === is.path && was.test.name === is.test.name,
  (was, is) => sameCode(was.test, is.test),
  (was, is) => was.test.name === is.test.name,
  (was, is) => isSubsequence(was.test.tokens, is.test.tokens),
  (was, is) => was.path === is.path && isRewording(was.test.tokens, is.test.tokens),
];

/** Tests side by side often differ in their values alone, so most of the values must be there too. */
function isRewording(before: string[], after: string[]): boolean {
  const present = new Set(after);
  const mostStay = (tokens: string[]): boolean =>
    tokens.length > 0 && tokens.filter((token) => present.has(token)).length >= 0.8 * tokens.length;
  const distinct = [...new Set(before)];
  return mostStay(distinct) && mostStay(distinct.filter((token) => /^\d|"/.test(token)));
}

function follow(before: Located[], after: Located[]): Map<Test, Located> {
  const successors = new Map<Test, Located>();
  const free = new Set(after);
  for (const isLike of likenesses) {
    for (const was of before.filter(({ test }) => !successors.has(test))) {
      for (const is of free) {
        if (!isLike(was, is) || !mayMove(was.path, is.path)) continue;
        successors.set(was.test, is);
        free.delete(is);
        break;
      }
    }
  }
  return successors;
}

/** A test that moves to a file which no runner looks for is gone. */
function mayMove(from: string, to: string): boolean {
  return !isNamedAsTest(from) || isNamedAsTest(to) || to.endsWith(".rs") || to.includes("__tests__/");
}

export function sameCode(a: Test, b: Test): boolean {
  return a.tokens.length === b.tokens.length && a.tokens.every((token, index) => token === b.tokens[index]);
}

function isSubsequence(part: string[], whole: string[]): boolean {
  return whole.reduce((found, token) => (token === part[found] ? found + 1 : found), 0) === part.length;
}

/** The old tests that no longer check anything, in the files whose tests the plan does not say will break. */
export function lostTests(changes: TestChange[], isDeclared: (path: string) => boolean): Finding[] {
  return changes.flatMap((change) => [
    ...newMarkers(change.before.onlys, change.after.onlys).map((marker) =>
      weakened(change.file.path, marker.line, `has a new ${describe(marker)}, which keeps other tests from running.`),
    ),
    ...(isDeclared(change.file.path) ? [] : [...skippedTests(change), ...removedTests(change)]).map((finding) => ({
      ...finding,
      declarable: true,
    })),
  ]);
}

function skippedTests({ old }: TestChange): Finding[] {
  const byMarker = new Map<Marker, Located[]>();
  for (const { test, now } of old) {
    for (const marker of newMarkers(test.skips, now?.test.skips ?? [])) {
      if (now) byMarker.set(marker, [...(byMarker.get(marker) ?? []), now]);
    }
  }
  return [...byMarker].map(([marker, skipped]) => {
    const names = testNames(skipped.map(({ test }) => test));
    return weakened(skipped[0]?.path ?? "", marker.line, `has a new ${describe(marker)}, which turns off ${names}.`);
  });
}

const assertion =
  /assert|expect|should|verify|check|require|raise|throw|panic|fail|fatal|error|warns|unwrap|equal|^t$|^ok$/i;
const asserts = (code: SyntaxNode): boolean =>
  tokensIn(code, isImport).some((token) => !isString(token) && assertion.test(token.text));

function removedTests({ file, before, after, old }: TestChange): Finding[] {
  const gone = old.flatMap(({ test, now }) => (now ? [] : test));
  const emptied = old.flatMap(({ test, now }) =>
    now && asserts(test.body ?? test.node) && !asserts(now.test.body ?? now.test.node) ? test : [],
  );
  // A test can be a plain script, and `#[cfg(test)] mod tests;` stands for a file of tests.
  const hadUnnamedTests = old.length === 0 && (before.inline.length > 0 || isNamedAsTest(file.path));
  const [was, is] = [file.syntax.before, file.syntax.after].map((tree) => tree !== null && asserts(tree.root));
  const hasNone = file.status === "deleted" || after.inline.length < before.inline.length || (was && !is);
  return [
    gone.length > 0 && `no longer has ${testNames(gone)}.`,
    emptied.length > 0 && `no longer asserts anything in ${testNames(emptied)}.`,
    hadUnnamedTests && hasNone && "held tests, and they are gone.",
  ].flatMap((sentence) => (sentence ? weakened(file.path, null, sentence) : []));
}

/** What a reviewer should know, although it holds nothing up. */
export function notesOnTests(changes: TestChange[]): Finding[] {
  const successors = new Set(changes.flatMap(({ old }) => old.map(({ now }) => now?.test)));
  return changes.flatMap(({ file: { path }, after }) =>
    after.tests.flatMap((test): Finding[] => {
      const [marker] = successors.has(test) ? [] : test.skips;
      if (!marker) return [];
      const message = `The new ${testNames([test]).slice("the ".length)} in ${inBackticks(path)} may not run: it has ${describe(marker)}.`;
      return [{ kind: "note", path, line: marker.line, message }];
    }),
  );
}

function newMarkers(before: Marker[], after: Marker[]): Marker[] {
  const old = before.map(({ text }) => text);
  return after.filter(({ text }) => !old.includes(text) || old.splice(old.indexOf(text), 1).length === 0);
}

function describe({ text, line }: Marker): string {
  return `${inBackticks(text)} on line ${line}`;
}

/** "the test `a`", "the tests `a`, `b`, `c` and 2 more". */
export function testNames(tests: { name: string }[], most = 3): string {
  const names = tests.map(({ name }) => (name === "" ? "without a name" : inBackticks(name)));
  return `the ${names.length === 1 ? "test" : "tests"} ${listed(names, most)}`;
}
