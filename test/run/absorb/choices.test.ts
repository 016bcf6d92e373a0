import { expect, test } from "vitest";
import { choicesFor } from "../../../src/run/absorb/steer.ts";
import { assess } from "../../../src/run/assess/assess.ts";
import { plan } from "../../journeys/sample.ts";
import { approved, BASE, changed, workThrough } from "../facts.ts";
import { approvedAgain, commanded, failing, states, withoutLastCommit } from "../implementing.ts";

const found = (kind) => (job) => changed(job, { findings: [{ kind, path: "a", line: null, message: "Found." }] });
const overall = (command) => command.includes("greet");

const done = workThrough(approved());
const runs = {
  "under way": approved(),
  done,
  blocked: workThrough(approved(), { verify: failing((command) => command.includes("shout")) }),
  "with weaker tests": workThrough(approved(), { change: found("weakened") }),
  "failing on the base": workThrough(approved(), { verify: failing(overall) }),
  unrepaired: workThrough(approved(), { verify: failing((command, job) => overall(command) && job.commit !== BASE) }),
  "short of a commit": workThrough(withoutLastCommit(done), { verify: failing(() => false) }),
  "already built": workThrough(approvedAgain(done, plan.replace("shouted", "loud")), { change: found("unchanged") }),
  "stuck on a follow-up": workThrough(
    commanded({ ...done, effectsDone: new Map([["1:ready:1:0", null]]) }, "/plan Add colours"),
    { change: found("unchanged") },
  ),
};

test.each([
  ["under way", "retry", null, "nothing-to"],
  ["under way", "accept", "T1", "nothing-to"],
  ["blocked", "retry", "T9", "unknown-task"],
  ["blocked", "retry", "T3", "nothing-to"],
  ["blocked", "accept", "T1", "nothing-to"],
  ["blocked", "skip", null, "skip-what"],
  ["blocked", "skip", "T2", "nothing-to"],
  ["unrepaired", "accept", null, "nothing-to"],
  ["unrepaired", "skip", "Verification", "skip-what"],
  ["failing on the base", "accept", "T1", "nothing-to"],
  ["done", "accept", null, "nothing-to"],
])("a run that is %s refuses %s %s", (name, verb, target, kind) => {
  const request = { verb, target, remark: "", by: "maintainer", head: runs[name].snapshot.branch.head };
  expect(choicesFor(assess(runs[name]).stage, request)).toMatchObject({ kind });
});

test.each([
  ["blocked", "/plan retry"],
  ["blocked", "/plan skip T1"],
  ["with weaker tests", "/plan accept"],
  ["failing on the base", "/plan accept"],
  ["failing on the base", "/plan retry"],
  ["unrepaired", "/plan retry Verification"],
  ["short of a commit", "/plan retry T3"],
  ["short of a commit", "/plan skip T3"],
  ["already built", "/plan accept T3"],
  ["stuck on a follow-up", "/plan retry"],
  ["stuck on a follow-up", "/plan skip Follow-up"],
])("a run that is %s gets to its end by `%s`", (name, text) => {
  expect(assess(runs[name]).stage.phase).toBe("blocked");
  expect(assess(workThrough(commanded(runs[name], text))).stage.phase).toBe("done");
});

test("accepting one task's weaker tests accepts no other's", () => {
  const { doubts, phase } = assess(commanded(runs["with weaker tests"], "/plan accept T2")).stage;
  expect([phase, doubts.map(({ acceptedBy }) => acceptedBy)]).toEqual(["blocked", [null, "maintainer", null]]);
});

test("a skip lasts only as long as the approval under which it was chosen", () => {
  const skipped = commanded(runs.blocked, "/plan skip T1");
  expect(states(skipped)).toMatchObject({ T1: "skipped", T3: "skipped" });
  expect(states(approvedAgain(skipped, plan.replace("Colours.", "Fonts.")))).toMatchObject({ T1: "running" });
});
