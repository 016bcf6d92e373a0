import { expect, test } from "vitest";
import { assess } from "../../../src/run/assess/assess.ts";
import { oneTaskPlan } from "../../journeys/sample.ts";
import { approved, BASE, changed, finish, land, look, push, verified, workThrough } from "../facts.ts";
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
