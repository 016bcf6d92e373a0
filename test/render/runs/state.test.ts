import { expect, test } from "vitest";
import { whatPeopleDid } from "../../../src/render/runs/report.ts";
import { stateOf } from "../../../src/run/overview.ts";
import { assessed, finish, inReview, look } from "../../run/facts.ts";
import { aFault } from "../../store/stores.ts";
import { scenes } from "../scenes.ts";

/** What the store would hold after a pass over these facts. */
function historyOf(facts) {
  const { run, status, jobs } = assessed(look(facts));
  return { intent: run.intent, results: run.results, status, wanted: jobs };
}

test.each([
  ["planning", "planning"],
  ["asking", "asking"],
  ["in-review", "in_review"],
  ["revising", "planning"],
  ["approved", "implementing"],
  ["blocked", "blocked"],
  ["stopped", "stopped"],
  ["done", "done"],
  ["push-fails", "blocked"],
  ["approval-lapsed", "in_review"],
  ["quit-with-code", "ended"],
])("the store alone tells that a run in the scene %s is %s", (scene, state) => {
  expect(stateOf(historyOf(scenes[scene]()))).toBe(state);
});

test.each([
  ["plan", scenes.planning, "blocked"],
  ["verify", inReview, "in_review"],
])("before approval, a fault of a %s job leaves the run as it should", (kind, scene, state) => {
  const facts = finish(scene(), kind, () => aFault);
  expect(stateOf(historyOf(facts))).toBe(state);
});

test.each([
  ["planning", "planning"],
  ["in-review", "in_review"],
  ["approved", "implementing"],
  ["blocked", "blocked"],
  ["stopped", "stopped"],
  ["done", "done"],
  ["quit-with-code", "ended"],
])("until a pass has stored its status, a run in the scene %s is %s", (scene, state) => {
  expect(stateOf({ ...historyOf(scenes[scene]()), status: null })).toBe(state);
});

test("a run between two jobs is not blocked", () => {
  expect(stateOf({ ...historyOf(scenes.approved()), wanted: [] })).toBe("implementing");
});

test.each([
  ["revised", { did: "gave feedback for revision 1" }],
  ["done", { did: "approved the plan" }],
  ["done-with-skips", { did: "skipped T1", text: "Not needed after all." }],
  ["stopped", { did: "stopped the run" }],
  ["quit-in-review", { did: "ended the run (quit)", by: "maintainer" }],
])("what people did in the scene %s includes %j", (scene, action) => {
  expect(whatPeopleDid(historyOf(scenes[scene]()))).toContainEqual(expect.objectContaining(action));
});
