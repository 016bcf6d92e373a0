import { expect, test } from "vitest";
import { describeReport, resultOf } from "./report.ts";
import { score, total } from "./score.ts";

const cost = { usage: { input: 1000, cached: 400, output: 50 }, seconds: 2, problem: null };
const planned = { ...cost, outcome: "planned", file: "plans/a.md", validAtFirstSubmission: true };
const edits = (...paths: string[]) => ({ files: paths.map((path) => ({ action: "edit", path })) });

function built({ outcome = "done", passed = true, lines = 30, tasks = [edits("a.js")], changed = ["a.js"] }) {
  const draft = { text: "line\n".repeat(lines), tasks };
  return { planned, draft, implemented: { ...cost, outcome, branch: "b" }, branch: { changed, passed } };
}

const asked = { planned: { ...planned, outcome: "asked", validAtFirstSubmission: false } };
const noPlan = { planned: { ...planned, outcome: "failed", validAtFirstSubmission: false } };

test.each([
  ["green and right", built({}), "solved"],
  ["green and wrong", built({ passed: false }), "contradicted"],
  ["blocked and right", built({ outcome: "blocked" }), "solved, not green"],
  ["blocked and wrong", built({ outcome: "blocked", passed: false }), "blocked"],
  ["blocked with no branch", { ...built({ outcome: "blocked" }), branch: undefined }, "blocked"],
  ["a question", asked, "asked"],
  ["a planner that gave up", noPlan, "no plan"],
])("%s has its own result", (_, evidence, result) => {
  expect(resultOf(score("task", evidence))).toBe(result);
});

test("a planned file counts once, and a glob plans all that it matches", () => {
  const tasks = [edits("a.js", "docs/*.md"), edits("a.js", "b.js")];
  const changed = ["a.js", "c.js", "docs/x.md", "docs/y.md"];
  expect(score("task", built({ tasks, changed })).files).toEqual({
    planned: ["a.js", "b.js", "docs/*.md"],
    changed,
    unplanned: ["c.js"],
    untouched: ["b.js"],
  });
});

const models = { planner: "large", implementer: "small" };
const scores = [
  score("right", built({ lines: 20 })),
  score("wrong", built({ passed: false, lines: 41, changed: ["a.js", "b.js"] })),
  score("unsure", asked),
  score("lost", noPlan),
];

test("the report counts every task against the model, and each other figure only where it applies", () => {
  expect(describeReport({ models, tasks: scores, total: total(scores), stopped: null })).toBe(
    `Planner: large. Implementer: small.

Task    Result        Valid at once  Plan lines  Planned  Changed  Unplanned  Untouched  Tokens  Seconds
right   solved        yes            20          1        1        0          0          2,100   4
wrong   contradicted  yes            41          1        2        1          0          2,100   4
unsure  asked         -              -           -        -        -          -          1,050   2
lost    no plan       no             -           -        -        -          -          1,050   2

Tasks solved                                 1 of 4
Green, but contradicted by the hidden tests  1 of 2
Plans valid at first submission              2 of 3
Median plan length                           30.5 lines
Files                                        2 planned, 3 changed, 1 unplanned, 0 untouched
Tokens                                       6,000 in (2,400 cached), 300 out
Time                                         12 s`,
  );
});
