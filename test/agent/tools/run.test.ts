import { expect, test } from "vitest";
import { describeCommand, runTool } from "../../../src/agent/tools/common.ts";
import { resultOf } from "../harness.ts";

const aResult = (facts = {}) => ({ command: "x", exitCode: 0, timedOut: false, durationMs: 5, output: "", ...facts });
const tools = [runTool("Run a command.", async (command) => aResult({ exitCode: 2, output: `ran ${command}\n` }))];

test("the model reads the exit code and the output", async () => {
  expect(await resultOf(tools, "run", { command: "make" })).toBe("Exit code 2. Output:\nran make");
});

test.each([" ", "a\0b", "x".repeat(30_001)])("a command that a shell cannot take is not run (%#)", async (command) => {
  expect(await resultOf(tools, "run", { command })).toMatch(/^run did not run/);
});

test.each([
  [{}, /^Exit code 0\. No output\.$/],
  [{ exitCode: null, timedOut: true, output: "waiting" }, /time limit.*waiting/s],
  [{ exitCode: null }, /^Killed/],
])("the ending of %j is put in words", (facts, words) => {
  expect(describeCommand(aResult(facts))).toMatch(words);
});

test("long output keeps both ends, and says how much was cut", () => {
  const text = describeCommand(aResult({ output: `first${"x".repeat(19_991)}last` }));
  expect(text).toMatch(/firstx+\n\[… 4000 characters cut\. .*grep.*\]\nx+last$/);
});

test("runs that differ only in duration read the same, so that repeats are noticed", () => {
  expect(describeCommand(aResult({ durationMs: 90_000 }))).toBe(describeCommand(aResult()));
});
