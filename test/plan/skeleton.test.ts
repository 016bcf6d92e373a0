import { expect, test } from "vitest";
import { parsePlan } from "../../src/plan/parse-plan.ts";
import { describeProblem } from "../../src/plan/problems.ts";
import { planSkeleton } from "../../src/plan/skeleton.ts";

const skeleton = planSkeleton("Export invoices");

test("the skeleton's problems say what to fill in", () => {
  expect(skeleton.match(/^## /gm)).toHaveLength(8);
  expect(parsePlan(skeleton).problems.map(describeProblem)).toEqual([
    "Line 1: The plan has no outcome. Under the title, say in one sentence what will be true afterwards.",
    "Line 7: Context is empty. Say how things stand today and why they must change.",
    "Line 9: Approach is empty. Say how the change will be made.",
    'Line 25: T1 has no title. Write one after "T1:".',
    'Line 27: "Edit:" takes one path in a code span and nothing else, as in `src/app.ts`.',
    'Line 28: "Estimate:" takes one whole number of changed lines, as in "120 lines".',
    'Line 29: "Verify:" takes one command in a code span and nothing else, as in `npm test`.',
    'Line 33: "Verify:" takes one command in a code span and nothing else, as in `npm test`.',
  ]);
});

test("filling in the blanks gives a plan with no problem", () => {
  const filled = skeleton
    .replace(/^(# .*|## Context|## Approach)$/gm, "$&\nSome words.")
    .replace("T1:", "T1: Do it")
    .replace("Edit:", "Edit: `a.ts`")
    .replace("Estimate:", "Estimate: 40")
    .replaceAll("Verify:", "Verify: `make`");
  expect(parsePlan(filled)).toMatchObject({ plan: { title: "Export invoices" }, problems: [] });
});

test.each(["a\n## Tasks\r### T2: b", "a <!-- b", "a \\<img src=x>", "a\u202E\0b", "#"])(
  "the title %j adds no problem",
  (title) => {
    expect(parsePlan(planSkeleton(title))).toEqual(parsePlan(skeleton));
  },
);
