import { expect, test } from "vitest";
import { assess } from "../../../src/run/assess/assess.ts";
import { oneTaskPlan } from "../../journeys/sample.ts";
import { approved, changed, finish, look, push, verified, workThrough } from "../facts.ts";
import { commanded, states, workOf } from "../implementing.ts";

const start = () => approved({ text: oneTaskPlan });
const nextJob = (facts) => assess(facts).jobs[0];
const finding = (kind) => ({ findings: [{ kind, path: "a", line: null, message: "Found." }] });

const outcomes = {
  passes: (facts) => finish(finish(facts, "change", changed), "verify", verified),
  fails: (facts) => finish(finish(facts, "change", changed), "verify", (job) => verified(job, 1)),
  "changes nothing": (facts) => finish(facts, "change", (job) => changed(job, finding("unchanged"))),
  "touches a forbidden file": (facts) => finish(facts, "change", (job) => changed(job, finding("forbidden"))),
  "gives up": (facts) => finish(facts, "change", (job) => changed(job, { gaveUp: "Out of steps." })),
  "fails on a new head": (facts) => finish(look(push(facts)), "verify", (job) => verified(job, 1)),
  "conflicts with a new head": (facts) =>
    finish(look(push(facts)), "verify", (job) => ({ kind: "conflict", change: job.patch.id, paths: ["a"] })),
  "meets a fault": (facts) =>
    commanded(
      finish(facts, "change", () => ({ kind: "fault", message: "No credit.", command: null })),
      "/plan resume",
    ),
};

const after = (steps: string[]) => steps.reduce((facts, step) => outcomes[step](facts), start());

test.each([
  [[], 1, false],
  [["fails"], 2, true],
  [["fails", "fails"], 3, false],
  [["changes nothing"], 2, false],
  [["touches a forbidden file"], 2, false],
  [["gives up"], 2, false],
  [["meets a fault"], 1, false],
  [["passes", "fails on a new head"], 1, true],
  [["passes", "conflicts with a new head"], 1, false],
  [["fails", "fails", "passes", "fails on a new head"], 3, true],
])("after %j comes attempt %i, and that it goes on from the last one is %s", (steps, attempt, continues) => {
  expect(nextJob(after(steps))).toMatchObject({ kind: "change", attempt, continues });
});

test.each(["fails", "changes nothing", "touches a forbidden file", "gives up"])(
  "a model that %s three times is blocked, and nothing lands",
  (step) => {
    const facts = after([step, step, step]);
    expect(assess(facts)).toMatchObject({ stage: { phase: "blocked" }, jobs: [] });
    expect(workOf(facts, "T1")).toMatchObject({ state: "blocked", cause: "attempts" });
  },
);

test("only the tree that passed on the current head may land", () => {
  const passed = after(["passes"]);
  expect(nextJob(passed)).toMatchObject({ kind: "land", verifiedTree: passed.run.results.at(-1).tree });

  const moved = look(push(passed));
  expect(nextJob(moved)).toMatchObject({ kind: "verify", commit: moved.snapshot.branch.head });
});

test("a retry verifies what people pushed before it calls the model, and keeps a failure to show", () => {
  const retried = commanded(look(push(after(["fails", "fails", "fails"]))), "/plan retry T1 Try harder");
  expect(nextJob(retried).byHand.pushes.map(({ commit }) => commit)).toEqual([retried.snapshot.branch.head]);

  expect(workOf(finish(retried, "verify", verified), "T1")).toMatchObject({ state: "verified", change: null });

  const failed = finish(retried, "verify", (job) => verified(job, 1));
  expect(nextJob(failed)).toMatchObject({ kind: "change", attempt: 1, hint: { text: "Try harder" } });
  expect(workOf(failed, "T1").failedPush.commit).toBe(retried.snapshot.branch.head);
});

test("weakened tests keep a run from being done, although every command passed", () => {
  const facts = workThrough(start(), { change: (job) => changed(job, finding("weakened")) });
  expect(states(facts)).toEqual({ T1: "verified", Verification: "passed" });
  expect(assess(facts).stage.phase).toBe("blocked");
});
