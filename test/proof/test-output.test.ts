import { expect, test } from "vitest";
import { afterPanic, commandVerdict, namedIn, neverStarted, probeVerdict } from "../../src/proof/test-output.ts";

const passing = { command: "npm test", exitCode: 0, output: "ok 1 - adds (3ms)\nok 2 - caps at 9 (1ms)\n" };
const verdict = (output: string, run = {}, fresh = [{ name: "caps at %d" }]) =>
  commandVerdict("src/cap.js", { ...passing, exitCode: 1, output, ...run }, passing, fresh);

test.each([
  ["the new test fails", "ok 1 - adds (9ms)\nnot ok 2 - caps at 9\nAssertionError", "caught"],
  ["only an old test fails", "not ok 1 - adds\nAssertionError\nok 2 - caps at 9 (4ms)", "old-tests"],
  ["the failure's middle is cut", "not ok 1 - adds\nAssertionError\n[9000 bytes cut]", "void"],
  ["a check of the format exits silently", "", "objected"],
  ["a linter objects", "/work/src/cap.js\n  3:1 error Expected to return a value", "objected"],
  ["coverage drops", `${passing.output}cap.js | 80 | 3\nERROR: Coverage does not meet threshold`, "objected"],
  [
    "the import throws",
    "TypeError: x is undefined\n    at file:///work/src/cap.js:9:1\nnot ok 1 - test/cap.test.js",
    "objected",
  ],
  ["tsc objects", "test/cap.test.ts(3,1): error TS2339: no", "void"],
  ["Go does not compile", "FAIL\ta [build failed]", "void"],
  ["Rust does not compile", "error: could not compile `a`", "void"],
  ["pytest cannot collect", "Interrupted: 1 error during collection", "void"],
])("if %s, the probe's verdict is right", (_, output, expected) => {
  expect(verdict(output)).toBe(expected);
});

test("a probe that hangs, or that only a grep sees, counts for nothing", () => {
  expect(verdict("", { exitCode: null })).toBe("void");
  expect(verdict("", { command: "grep -q 9 src/cap.js && npm test" }, [])).toBe("objected");
  expect(verdict("", {}, [])).toBe("caught");
});

test("any test may catch a probe where the new ones cannot be told apart", () => {
  const old = "not ok 1 - adds\nAssertionError";
  expect([verdict(old, {}, []), verdict(old, {}, [{ name: "" }]), verdict(old, { command: "pytest -x" })]).toEqual(
    Array(3).fill("caught"),
  );
});

test("a test is named by whole words", () => {
  const tests = [{ name: "test_add" }, { name: "test_add_twice" }, { name: "reads #1, quoted" }];
  expect(namedIn("FAILED a.py::test_add_twice[1]\nnot ok - reads \\#1, quoted", tests)).toEqual(tests.slice(1));
});

test.each([
  [{ "prettier -c .": "objected", "node --test": "survived" }, "survived"],
  [{ "npm test": "objected", "grep -q a test/a.js": "survived" }, "void"],
  [{ "npx tsc": "void", "node --test": "survived" }, "void"],
  [{ "prettier -c .": "objected", "node --test": "caught" }, "caught"],
])("the commands' verdicts %j make a probe %s", (verdicts, expected) => {
  expect(probeVerdict(Object.entries(verdicts).map(([command, verdict]) => ({ command, verdict })))).toBe(expected);
});

test.each([
  ["Error: Cannot find module '/work/test/a.test.js'", true],
  ["no tests ran in 0.01s", true],
  ["AssertionError: the user was not found", false],
])("that a command which prints %j never started is %s", (output, expected) => {
  expect(neverStarted({ command: "node test/a.test.js", exitCode: 1, output })).toBe(expected);
});

test("after a panic, Go's new tests are run alone", () => {
  const run = { command: "go test .", exitCode: 1, output: "--- FAIL: TestOld\npanic: out of range\n" };
  const fresh = [{ name: "TestCap" }, { name: "a subtest's name" }, { name: "TestFloor" }];
  expect(afterPanic(run, fresh)).toBe(`export GOFLAGS="$GOFLAGS "'-run=^(TestCap|TestFloor)$'; go test .`);
  expect(afterPanic({ ...run, output: "--- FAIL: TestOld\n" }, fresh)).toBeNull();
});
