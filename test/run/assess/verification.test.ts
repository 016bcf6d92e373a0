import { expect, test } from "vitest";
import { assess } from "../../../src/run/assess/assess.ts";
import { oneTaskPlan } from "../../journeys/sample.ts";
import {
  approved,
  BASE,
  changed,
  commentOnLine,
  dismissAll,
  finish,
  inReview,
  land,
  look,
  push,
  review,
  verified,
  workThrough,
} from "../facts.ts";
import { beingWritten, commanded, failing, states, withoutLastCommit } from "../implementing.ts";

const OVERALL = "node test/greet.test.js";
const OWN = "node test/shout.test.js";

const start = (settings?) => approved({ text: oneTaskPlan, settings });
const built = look(land(finish(finish(start(), "change", changed), "verify", verified)));
const done = workThrough(built);

/** Does the verifications that are due, and no other job. */
function verifyAll(facts, fails) {
  return assess(facts).jobs[0]?.kind === "verify" ? verifyAll(finish(facts, "verify", failing(fails)), fails) : facts;
}
const brokenOnBranch = (command, job) => command === OVERALL && job.commit !== BASE;

test.each([
  ["all passes", built, () => false, "passed"],
  ["the tasks broke something", built, brokenOnBranch, "repairing"],
  ["a push before the end broke something", look(push(built)), brokenOnBranch, "repairing"],
  ["a push to the finished work broke something", look(push(done)), brokenOnBranch, "failed"],
  ["the base fails too", built, (command) => command === OVERALL, "fails-on-base"],
  ["a task's own command fails", built, (command) => command === OWN, "repairing"],
])("the last verification, when %s", (_, facts, fails, state) => {
  expect(states(verifyAll(facts, fails)).Verification).toBe(state);
});

test("it runs the tasks' commands, the plan's and the repository's, on the head", () => {
  const facts = workThrough(start({ verify: ["npm run lint"] }));
  const { commit, runs } = assess(facts).stage.verification.verified;
  expect([commit, runs.map(({ command }) => command)]).toEqual([
    facts.snapshot.branch.head,
    [OWN, OVERALL, "npm run lint"],
  ]);
});

test("a run is done no longer once its head has moved", () => {
  expect([done, look(push(done))].map((facts) => assess(facts).stage.phase)).toEqual(["done", "implementing"]);
});

test("a person's push is repaired only when a maintainer retries its failure", () => {
  const rerunOfAPass = commanded(workThrough(look(push(done))), "/plan retry");
  const failed = verifyAll(rerunOfAPass, brokenOnBranch);
  expect(states(failed).Verification).toBe("failed");
  expect(beingWritten(verifyAll(commanded(failed, "/plan retry"), brokenOnBranch))).toEqual(["repair"]);
});

test("a hint for one commit's repair is not given for another's", () => {
  const unrepaired = workThrough(built, { verify: failing(brokenOnBranch) });
  const hinted = verifyAll(commanded(unrepaired, "/plan retry Look at greet"), brokenOnBranch);
  expect(assess(hinted).jobs).toMatchObject([{ hint: { text: "Look at greet" } }]);
  expect(assess(verifyAll(look(push(hinted)), brokenOnBranch)).jobs).toMatchObject([{ kind: "change", hint: null }]);
});

test("a repair that a person removed is not made again unasked", () => {
  const repaired = workThrough(verifyAll(built, brokenOnBranch));
  expect(assess(withoutLastCommit(repaired))).toMatchObject({
    jobs: [],
    stage: { phase: "blocked", verification: { state: "unrepaired" }, repairs: [] },
  });
});

const failsEverywhere = { verify: failing((command) => command === OVERALL) };

/** A comment on the code, too late for any task, becomes a follow-up. */
const withFollowUp = (facts) => look(commentOnLine(facts, "Add a comment.", { path: "src/shout.js" }));

test("a follow-up need not pass a command that fails on the base, which can then be accepted", () => {
  const facts = workThrough(withFollowUp(built), failsEverywhere);
  expect(assess(facts).stage).toMatchObject({
    followUps: [{ work: { state: "verified", failed: [] } }],
    verification: { state: "fails-on-base" },
  });
  expect(assess(workThrough(commanded(facts, "/plan accept"), failsEverywhere)).stage.phase).toBe("done");
});

test("a failure that the base has can be accepted while a follow-up is under way", () => {
  const accepted = commanded(withFollowUp(workThrough(built, failsEverywhere)), "/plan accept");
  expect(assess(accepted).stage).toMatchObject({ excused: [OVERALL], followUps: [{ work: { state: "running" } }] });
});

test("a follow-up must pass a command that fails on the base, once the plan has mended it", () => {
  const verify = failing((command, job) => command === OVERALL && job.commit === BASE);
  const preflighted = workThrough(inReview({ text: oneTaskPlan }), { verify });
  const mended = workThrough(dismissAll(look(review(preflighted, "approved"))), { verify });
  expect(assess(withFollowUp(mended)).jobs).toMatchObject([{ kind: "change", commands: [OWN, OVERALL] }]);
});
