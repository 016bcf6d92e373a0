import { expect, test } from "vitest";
import { assess } from "../../src/run/assess/assess.ts";
import { approved, commentOnLine, inReview, look, planning, verified, workThrough } from "./facts.ts";

test.each([
  ["just labelled", planning(), "planning", ["plan"]],
  ["with its plan on the branch", inReview(), "in_review", ["survey", "verify"]],
  ["with feedback", look(commentOnLine(inReview(), "Why?")), "revising", ["plan"]],
  ["approved", approved(), "implementing", ["change", "change"]],
  ["whose commands always fail", workThrough(approved(), { verify: (job) => verified(job, 1) }), "blocked", []],
  ["whose jobs all went well", workThrough(approved()), "done", []],
])("a run %s has its phase and its jobs", (_, facts, phase, jobs) => {
  const situation = assess(facts);
  expect([situation.stage.phase, situation.jobs.map(({ kind }) => kind)]).toEqual([phase, jobs]);
});
