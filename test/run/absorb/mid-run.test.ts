import { expect, test } from "vitest";
import { assess } from "../../../src/run/assess/assess.ts";
import { oneTaskPlan } from "../../journeys/sample.ts";
import { approved, assessed, changed, finish, land, look, planned, proven, review } from "../facts.ts";
import { commanded } from "../implementing.ts";

const aboutToLand = finish(finish(approved({ text: oneTaskPlan }), "change", changed), "verify", proven);
const jobsOf = (facts) => assess(facts).jobs.map(({ kind }) => kind);
const answered = (facts, rest = {}) => look(finish(facts, "plan", (job) => planned(job, { patch: null, ...rest })));

test("feedback lets tasks be written, and holds their commits until it is answered", () => {
  expect(jobsOf(commanded(approved(), "/plan why?"))).toEqual(["plan", "change", "change"]);
  const asked = commanded(aboutToLand, "/plan why?");
  expect([jobsOf(asked), jobsOf(answered(asked))]).toEqual([["plan"], ["land"]]);
});

test.each([
  ["changes the plan", (facts) => look(land(finish(facts, "plan", planned), oneTaskPlan.replace("Colours", "Fonts")))],
  ["fails", (facts) => answered(facts, { failure: "The model gave up." })],
])("the approval is void if the planner %s, and feedback that waited goes to it next", (_, outcome) => {
  const facts = outcome(commanded(commanded(aboutToLand, "/plan use fonts"), "/plan and sizes"));
  expect(facts.run.intent.approval).toBeNull();
  expect(assess(facts).stage).toMatchObject({ phase: "revising", round: { feedback: [{ text: "and sizes" }] } });
});

test("a request for changes that changes nothing holds the commits until its author approves", () => {
  const held = answered(look(review(aboutToLand, "changes_requested", { by: "reviewer", body: "Is it safe?" })));
  expect(jobsOf(held)).toEqual([]);
  expect(assessed(held).status.blockers).toMatchObject([{ kind: "changes-requested" }]);

  const withdrawn = look(review(held, "approved", { by: "reviewer" }));
  expect([jobsOf(withdrawn), withdrawn.run.intent.approval.number]).toEqual([["land"], 1]);
});
