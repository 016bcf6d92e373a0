import { expect, test } from "vitest";
import { whatPeopleDid } from "../../../src/render/runs/people.ts";
import { stateOf } from "../../../src/render/runs/state.ts";
import { assess } from "../../../src/run/assess/assess.ts";
import { finish, inReview, look } from "../../run/facts.ts";
import { aFault } from "../../store/stores.ts";
import { scenes } from "../scenes.ts";

/** What the store would hold after a pass over these facts, if `started` were the only starts. */
function historyOf(facts, started = []) {
  const { run, jobs } = assess(look(facts));
  return { intent: run.intent, results: run.results, wanted: jobs, starts: started, settled: true };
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
  expect(stateOf(historyOf(facts, [{ kind, key: facts.run.results.at(-1).key }]))).toBe(state);
});

test("a run between two jobs is not blocked", () => {
  expect(stateOf({ ...historyOf(scenes.approved()), wanted: [], settled: false })).toBe("implementing");
});

test.each([
  ["revised", { did: "gave feedback for revision 1" }],
  ["done", { did: "approved the plan" }],
  ["done-with-skips", { did: "skipped T1", text: "Not needed after all." }],
  ["stopped", { did: "stopped the run" }],
  ["quit-in-review", { did: "ended the run (quit)", by: "maintainer" }],
])("what people did in the scene %s includes %j", (scene, deed) => {
  expect(whatPeopleDid(historyOf(scenes[scene]()))).toContainEqual(expect.objectContaining(deed));
});
