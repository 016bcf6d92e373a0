import { expect, test } from "vitest";
import { useWorkbench } from "./workbench.ts";

const aWorkbench = useWorkbench();

const checks = (from: string, check: string) =>
  `const f = require("${from}");\nrequire("node:assert").equal(${check});\n`;
const returns = (value: string) => `module.exports = () => ${value};\n`;
const old = { "f.js": returns("1"), "test/f.test.js": checks("../f.js", "f(), 1") };

test("tests that import what setup builds get their probes through setup", async () => {
  const { prove } = await aWorkbench({
    files: { "f.js": "", ".gitignore": "built.js" },
    settings: { setup: ["cp f.js built.js"] },
  });
  const proof = await prove(
    { "f.js": returns("2"), "test/f.test.js": checks("../built.js", "f(), 2") },
    "node test/f.test.js",
  );
  expect(proof).toMatchObject({ doubts: [], probing: { needsSetup: true, results: [{ verdict: "caught" }] } });
});

test.each([
  ["f(), 2", "caught"],
  ["typeof f, 'function'", "survived"],
])("with a slow command, beside which the first probe may run, a test of %s has it %s", async (check, verdict) => {
  const { prove } = await aWorkbench({ files: { "f.js": returns("1") } });
  const texts = { "f.js": returns("2"), "test/f.test.js": checks("../f.js", check) };
  const { probing } = await prove(texts, "sleep 1.5; node test/f.test.js");
  expect(probing.results[0].verdict).toBe(verdict);
});

test("an old test that fails on the old code too shows no change of behaviour", async () => {
  const { prove } = await aWorkbench({ files: { ...old, "test/f.test.js": checks("../f.js", "f(), 7") } });
  const proof = await prove(
    { "f.js": returns("2"), "test/f.test.js": checks("../f.js", "f(), 2") },
    "node test/f.test.js",
  );
  expect(proof).toMatchObject({ doubts: [], oldTests: [{ verdict: "not-run" }] });
});

test.each([
  [[], [{ kind: "broken", path: "test/expected.json" }]],
  [[{ path: "test/f.test.js", text: "It is 2." }], []],
])("with the breaks %j, a fixture that was made to agree gives the doubts %j", async (breaks, doubts) => {
  const files = {
    ...old,
    "test/expected.json": "1\n",
    "test/f.test.js": checks("../f.js", 'f(), require("./expected.json")'),
  };
  const { prove } = await aWorkbench({ files });
  const proof = await prove({ "f.js": returns("2"), "test/expected.json": "2\n" }, "node test/f.test.js", { breaks });
  expect(proof.doubts).toMatchObject(doubts.map(({ kind }) => ({ kind })));
});

test("Python's cache of compiled files hides no probe of the same size", async () => {
  const { prove } = await aWorkbench();
  const texts = { "limit.py": "LIMIT = 1\n", "test_limit.py": "from limit import LIMIT\nassert LIMIT == 1\n" };
  const proof = await prove(texts, "/usr/bin/python3 test_limit.py");
  expect(proof.probing.results).toMatchObject([{ fault: "this `1` becomes `2`", verdict: "caught" }]);
});

const named = (...tests: string[][]) =>
  [
    'const { test } = require("node:test");\nconst { equal } = require("node:assert");\nconst f = require("../f.js");',
    ...tests.map(([name, check]) => `test("${name}", () => equal(${check}));`),
  ].join("\n");
const agreeing = { "f.js": returns("2"), "test/f.test.js": named(["is sane", "f() > -1, true"], ["is one", "f(), 2"]) };
const twoTests = { ...old, "test/f.test.js": named(["is sane", "f() > 0, true"], ["is one", "f(), 1"]) };

test.each([
  ["also looks for the new code", "node test/f.test.js && grep -q 2 f.js"],
  ["runs only one of the edited tests", "node --test-name-pattern=sane test/f.test.js"],
])("a broken old test is found although the task's command %s", async (_, command) => {
  const { prove } = await aWorkbench({ files: twoTests });
  const proof = await prove(agreeing, command, { otherCommands: ["node --test"], probes: false });
  expect(proof.oldTests).toMatchObject([{ verdict: "fails", failing: ["is one"] }]);
});

test("a fixture that no command uses is not said to pass, and a command that waits for a later task is no failure", async () => {
  const { prove } = await aWorkbench({ files: { ...old, "test/data.json": "[1]\n" } });
  const order = { otherCommands: ["grep -q 1 f.js"], probes: false };
  const proof = await prove({ "f.js": returns("2"), "test/data.json": "[2]\n" }, "node --check f.js", order);
  expect(proof).toMatchObject({ doubts: [], oldTests: [{ verdict: "not-run" }] });
});

test("tests that never get to run under a probe have caught none", async () => {
  const { prove } = await aWorkbench();
  const texts = {
    "f.js": 'module.exports = () => {\n  throw new Error("later");\n};\n',
    "test/f.test.js": named(["x", "1, 1"]),
  };
  const proof = await prove(texts, "git diff --exit-code -- f.js && node test/f.test.js");
  expect(proof.doubts).toMatchObject([{ kind: "untested" }]);
});

test.each([
  ["is skipped here", "true", []],
  ["could skip itself, but runs and checks nothing", "false", [{ kind: "untested" }]],
])("where only older tests catch a probe, and the new one %s", async (_, skips, doubts) => {
  const tests = `const { test } = require("node:test");\ntest("old", () => {\n  ${checks("../f.js", "f(), 1")}});\n`;
  const { prove } = await aWorkbench({ files: { "f.js": returns("1"), "test/f.test.js": tests } });
  const added = `test("new", { skip: process.pid > 0 === ${skips} }, () => {});\n`;
  const proof = await prove({ "f.js": returns("2 - 1"), "test/f.test.js": tests + added }, "node test/f.test.js");
  expect([proof.doubts, proof.probing.skipped ?? false]).toMatchObject([doubts, doubts.length === 0]);
});
