import { expect, test } from "vitest";
import { comparePlans } from "../../src/plan/compare-plans.ts";
import { edited, example, extraTask, planOf, section } from "./example.ts";

const changesTo = (text: string, from = example) => comparePlans(planOf(from), planOf(text));

test.each([
  ["Export invoices", "Export bills", "Title", []],
  ["An accountant", "An auditor", "Outcome", []],
  ["Which separator", "What separator", "Q1", ["question"]],
  ["Default: A comma", "Answer: A comma", "Q1", ["answer"]],
  ["A tab", "A bar", "Q1", ["options"]],
  ["forty", "fifty", "Context", []],
  ["Stream rows", "Copy rows", "Approach", []],
  ["other than CSV", "of any kind", "Out of scope", []],
  ["rounds as", "truncates as", "Reuse", []],
  ["Accepted:", "Mitigation:", "Risks", []],
  ["Write rows", "Print rows", "T1", ["title"]],
  ["Quote cells", "Trim cells", "T1", ["description"]],
  ["csv-stringify", "papaparse", "T1", ["setup"]],
  ["Every kind", "One kind", "T1", ["expectations"]],
  ["Delete:", "Edit:", "T2", ["files"]],
  ["T1\n- Estimate: 120", "none\n- Estimate: 150", "T2", ["dependencies", "estimate"]],
  ["run typecheck", "run build", "T2", ["commands"]],
  ["`npm test`", "`npm test`\n  - Expect: Green.", "Verification", ["expectations"]],
  ["One row", "Two rows", "Verification", ["manual steps"]],
])("%j to %j changes %s", (from, to, subject, parts) => {
  expect(changesTo(edited(from, to))).toEqual([{ subject, change: "changed", parts }]);
});

test.each([
  ["T3", edited("## Verification", `${extraTask(3)}## Verification`), example],
  ["Rollout", `${example}\n## Rollout\n\nOn a Monday.\n`, example],
  ["Risks", example, edited(section("Risks"), "## Risks\n\nNone.\n")],
])("%s can be added and removed", (subject, longer, shorter) => {
  expect(changesTo(longer, shorter)).toEqual([{ subject, change: "added", parts: [] }]);
  expect(changesTo(shorter, longer)).toEqual([{ subject, change: "removed", parts: [] }]);
});

test("moving a task changes the order", () => {
  const last = edited("## Verification", `${extraTask(3)}## Verification`);
  const first = edited("### T1", `${extraTask(3)}### T1`);
  expect(changesTo(first, last)).toEqual([{ subject: "Tasks", change: "changed", parts: ["order"] }]);
});

test("moved lines and the order of files are no change", () => {
  const swapped = example.replace(/(- Create.*\n)(- Create.*\n)/, "$2$1");
  expect(changesTo(`\n\n${swapped}`)).toEqual([]);
});
