/** How the tests of a sample are found, run and counted. */
export type Language = {
  testFolder: string;
  /** The name of a task's hidden tests, in its own folder and in `testFolder`. */
  hiddenFile: string;
  /** It goes through no script of the sample's, which a change could have edited. */
  command: string;
  /** Matches each test in a file. */
  declaration: RegExp;
  /** Captures the number of tests that passed, in the command's output. */
  passedCount: RegExp;
};

export const javascript: Language = {
  testFolder: "test",
  hiddenFile: "hidden.test.js",
  command: "node --test --test-reporter=tap test/*.test.js",
  declaration: /^test\(/gm,
  passedCount: /^# pass (\d+)$/m,
};

export const python: Language = {
  testFolder: "tests",
  hiddenFile: "test_hidden.py",
  command: "python3 -m unittest discover --start-directory tests --top-level-directory .",
  declaration: /^ +def test_/gm,
  passedCount: /^Ran (\d+) tests? in .*\n\nOK$/m,
};
