import { expect, test } from "vitest";
import { assess } from "../../../src/run/assess/assess.ts";
import { oneTaskPlan, plan } from "../../journeys/sample.ts";
import { approved, workThrough } from "../facts.ts";
import { approvedAgain, beingWritten, commanded, failing, states, withoutLastCommit, workOf } from "../implementing.ts";

const done = workThrough(approved());
const kept = (facts) => ["T1", "T2", "T3"].filter((id) => states(facts)[id] === "verified");

test.each([
  ["Out of scope", "Colours.", "Colours and fonts.", ["T1", "T2", "T3"]],
  ["the lines above a task", "builds the greeting.", "builds the greeting.\n- It is tested.", ["T1", "T2", "T3"]],
  ["the last task", "Frame the shouted", "Frame the loud", ["T1", "T2"]],
  ["a dependency's text", "into capitals", "into large letters", ["T2"]],
  ["a dependency's command", "node test/frame.test.js", "node --test test/frame.test.js", ["T1"]],
  ["a task's dependencies", "Depends on: T1, T2", "Depends on: T1", ["T1", "T2"]],
  ["the Approach", "two small functions", "two tiny functions", []],
  ["the Open questions", "questions\n\nNone.", "questions\n\n- Q1: Which brackets?\n  - Default: Square.", []],
])("a new approval after an edit of %s keeps only what was not built on it", (_, before, after, ids) => {
  expect(kept(approvedAgain(done, plan.replace(before, after)))).toEqual(ids);
});

test("going back to an earlier text does not revive code that was built over since", () => {
  const rebuilt = workThrough(approvedAgain(done, plan.replace("Frame the shouted", "Frame the loud")));
  expect(beingWritten(approvedAgain(rebuilt, plan))).toEqual(["T3"]);
});

test("code of a task that the plan has dropped is known to be left over", () => {
  expect(assess(approvedAgain(done, oneTaskPlan)).stage.leftovers).toEqual(["T2", "T3"]);
});

test("a task whose commit was removed waits for a retry, each time", () => {
  const nobodyWorkedOnIt = { verify: failing(() => false) };
  let facts = done;
  for (const _ of [1, 2]) {
    facts = workThrough(withoutLastCommit(facts), nobodyWorkedOnIt);
    expect(workOf(facts, "T3")).toMatchObject({ state: "blocked", cause: "removed" });
    facts = workThrough(commanded(facts, "/plan retry T3"), nobodyWorkedOnIt);
    expect(assess(facts).stage.phase).toBe("done");
  }
});
