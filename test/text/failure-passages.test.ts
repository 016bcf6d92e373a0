import { expect, test } from "vitest";
import { failurePassages } from "../../src/text/failure-passages.ts";

const noise = "✔ reports an error when the request fails\n".repeat(100);

test.each([
  "not ok 7 - rounds",
  "  ● total › rounds",
  "AssertionError [ERR_ASSERTION]: 1 == 2",
  "src/a.ts(4,1): error TS2322: wrong type",
  "E   assert 1 == 2",
  "--- FAIL: TestRounds (0.00s)",
  "error[E0308]: mismatched types",
  "thread 'rounds' panicked at src/lib.rs:4:5:",
  "java.lang.IllegalStateException: closed",
])("%j is kept whole, with the values after it", (line) => {
  expect(failurePassages(`${noise}${line}\n  actual: 2\n${noise}`, 1_000).split("\n").slice(0, 2)).toEqual([
    line,
    "  actual: 2",
  ]);
});

test("passing tests that speak of errors are no failure", () => {
  expect(failurePassages(noise, 1_000)).toBe("");
});

test("a log that repeats one error does not crowd out the cause", () => {
  const log = Array.from({ length: 500 }, (_, second) => `${second}s ERROR retrying\n`).join("");
  expect(failurePassages(`${log}${noise}TypeError: total is undefined\n`, 1_500)).toContain("total is undefined");
});

test("a runner's verdict comes before the errors that passing tests print", () => {
  const printed = [..."abcdefghijklmnop"].map((option) => `# error: unknown option -${option}\n${noise}`).join("");
  expect(failurePassages(`${printed}not ok 9 - rounds\n${printed}`, 1_500)).toMatch(/option -a.*not ok 9 - rounds/s);
});

test("a cause inside one endless line is kept, within the limit and in whole characters", () => {
  const passages = failurePassages(`${"😀".repeat(9_000)}.TypeError: no.${"😀".repeat(9_000)}`, 2_000);
  expect(passages).toMatch(/^(😀)+\.TypeError: no\.(😀)+$/u);
  expect(Buffer.byteLength(passages)).toBeLessThanOrEqual(2_000);
});
