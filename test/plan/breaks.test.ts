import { expect, test } from "vitest";
import { comparePlans } from "../../src/plan/compare-plans.ts";
import { parsePlan } from "../../src/plan/parse-plan.ts";
import { oneTaskPlan } from "../journeys/sample.ts";

const withField = (line: string) => oneTaskPlan.replace("- Estimate", () => `- ${line}\n- Estimate`);
const messages = (text: string, paths?: string[]) =>
  parsePlan(text, paths && { paths }).problems.map(({ message }) => message);

test.each([
  "Breaks: `test/a.js`: It no longer rounds.",
  "breaks: `./test/a.js` – It no longer\n  rounds.",
  "**Breaks:** `test\\a.js` It no longer rounds.",
])("%j names a test file and what stops being true", (line) => {
  expect(parsePlan(withField(line)).plan.tasks[0].breaks).toEqual([
    { path: "test/a.js", text: "It no longer rounds." },
  ]);
});

test.each([
  ["Breaks: `test/a.js`", "then what stops being true"],
  ["Breaks: the rounding", "takes a test file in a code span"],
  ["Breaks: `test/`: all", "is a directory"],
  ["Breaks: `../a.js`: all", "is outside the repository"],
])("%j is an error", (line, message) => {
  expect(parsePlan(withField(line)).plan).toBeNull();
  expect(messages(withField(line))).toEqual([expect.stringContaining(message)]);
});

test("a file that does not exist gets a warning", () => {
  expect(messages(withField("Breaks: `test/a.js`: All."), ["src/greet.js"])).toEqual([
    expect.stringContaining("T1 breaks"),
  ]);
});

test.each([withField("Breaks: None."), oneTaskPlan.replace("- Compose", "- Breaks: `src/greet.js`\n- Compose")])(
  "a plan that declares nothing has the tasks that it always had",
  (text) => {
    expect(parsePlan(text).plan.tasks[0]).not.toHaveProperty("breaks");
  },
);

test("a revision names it as a change", () => {
  const [before, after] = [oneTaskPlan, withField("Breaks: `test/a.js`: All.")].map((text) => parsePlan(text).plan);
  expect(comparePlans(before, after)).toEqual([{ subject: "T1", change: "changed", parts: ["breaks"] }]);
});
