import { expect, test } from "vitest";
import { assess } from "../../../src/run/assess/assess.ts";
import { markReadyKey } from "../../../src/run/keys.ts";
import { approved, assessed, changed, finish, sha, verified, withSnapshot, workThrough } from "../facts.ts";
import { commanded } from "../implementing.ts";

const done = workThrough(approved());
const ready = { ...done, effectsDone: new Map([[markReadyKey(done.run, 1, true), null]]) };

function baseMoves(facts, name: string, changedOnBase = ["README.md"]) {
  const { branch } = facts.snapshot;
  const changedPaths = [...branch.changedPaths, "README.md"];
  return withSnapshot(facts, { branch: { ...branch, changedPaths, behind: true, baseHead: sha(name), changedOnBase } });
}

const finds =
  (conflicts: string[], hasBinary = false) =>
  ({ head, merge, required }) => ({ kind: "merge-tried", head, merge, conflicts, hasBinary, required });

const conflicting = (facts, base: string) => finish(baseMoves(facts, base), "try-merge", finds(["README.md"]));
const trialOf = (facts) => assess(facts).jobs.find(({ kind }) => kind === "try-merge");

test.each([
  ["other.md", false],
  ["README.md", true],
  ["README.md/index.md", true],
])("a base that changes %s is tried: %s", (path, isTried) => {
  const facts = baseMoves(ready, "B1", [path]);
  expect([trialOf(facts) !== undefined, assess(facts).stage.phase]).toEqual([isTried, "done"]);
});

test("a pull request gets ready only once it is known not to conflict", () => {
  const facts = baseMoves(done, "B1");
  expect(assess(facts).stage.phase).toBe("implementing");
  expect(assess(finish(facts, "try-merge", finds([]))).stage.phase).toBe("done");
});

test("a trial that fails is not taken for no conflict, and can be resumed", () => {
  const fault = () => ({ kind: "fault", message: "No git.", command: null });
  const facts = finish(baseMoves(ready, "B1"), "try-merge", fault);
  expect(assessed(facts).status).toMatchObject({ idle: true, head: { state: "blocked" } });
  expect(trialOf(commanded(facts, "/plan resume"))).toBeDefined();
});

test("a merge keeps its base only while it is under way", () => {
  const begun = conflicting(ready, "B1");
  expect(trialOf(baseMoves(begun, "B2")).begun).toBe(sha("B1"));

  const failed = workThrough(begun, { verify: (job) => verified(job, job.patch ? 1 : 0), change: changed });
  expect(assess(failed).stage.merge.work.cause).toBe("attempts");
  expect(trialOf(baseMoves(failed, "B2")).begun).toBeNull();
});

test("a conflict in a binary file waits for a maintainer's word", () => {
  const facts = finish(baseMoves(ready, "B1"), "try-merge", finds(["logo.png"], true));
  expect(assess(facts)).toMatchObject({ jobs: [], stage: { phase: "blocked" } });
  expect(assess(commanded(facts, "/plan retry Conflict keep theirs")).jobs).toMatchObject([
    { hint: { text: "keep theirs" } },
  ]);
});

test("words that begin like a command about CI or a conflict are feedback while there is none", () => {
  const { rounds } = commanded(ready, "/plan skip conflict detection for drafts").run.intent;
  expect(rounds).toMatchObject([{ kind: "follow-up", feedback: [{ text: "skip conflict detection for drafts" }] }]);
});

test("a bare retry does not start a repair of CI that was only offered", () => {
  const failures = [{ name: "lint", onBase: true, summary: "", annotations: [], log: "" }];
  const facts = withSnapshot(ready, {
    mergeChecks: { ci: { failures, results: [], lacks: [] }, mustBeUpToDate: false },
  });
  const kindsAfter = (text: string) => assess(commanded(facts, text)).jobs.map(({ kind }) => kind);
  expect([kindsAfter("/plan retry"), kindsAfter("/plan retry CI")]).toEqual([["verify"], ["change"]]);
});
