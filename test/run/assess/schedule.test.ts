import { describe, expect, test } from "vitest";
import { assess } from "../../../src/run/assess/assess.ts";
import { creates, planWithTasks } from "../../journeys/implementing.ts";
import { approved, changed, finish, land, look, push, verified } from "../facts.ts";
import { beingWritten, commanded } from "../implementing.ts";

const setup = "Setup: `npm install left-pad`";

/** One task for each list of further lines. */
const withTasks = (...extras: string[][]) =>
  approved({ text: planWithTasks(...extras.map((lines, index) => [...creates(`file${index}`), ...lines])) });

const passFirst = (facts) => finish(finish(facts, "change", changed), "verify", verified);

test.each([
  ["at most four start", [[], [], [], [], []], ["T1", "T2", "T3", "T4"]],
  ["a task waits for its dependency", [[], ["Depends on: T1"], []], ["T1", "T3"]],
  ["a task with Setup starts alone", [[setup], [], []], ["T1"]],
  ["none overtakes a task with Setup that waits", [[], [setup], []], ["T1"]],
  ["a task with Setup that is not ready holds up nothing", [[], [setup, "Depends on: T1"], []], ["T1", "T3"]],
])("%s", (_, extras, running) => {
  expect(beingWritten(withTasks(...extras))).toEqual(running);
});

test("a task that becomes ready does not displace one that is under way", () => {
  const facts = look(land(passFirst(withTasks([], [setup, "Depends on: T1"], []))));
  expect(beingWritten(facts)).toEqual(["T3"]);
});

test("nor does a task that is retried", () => {
  const givesUp = (facts) => finish(facts, "change", (job) => changed(job, { gaveUp: "Out of steps." }));
  const blocked = givesUp(givesUp(givesUp(withTasks([setup], []))));
  expect(beingWritten(blocked)).toEqual(["T2"]);
  expect(assess(commanded(blocked, "/plan retry T1")).jobs).toEqual(assess(blocked).jobs);
});

test("a task waits for an earlier one that lists the same file, and then displaces none that is under way", () => {
  const shared = ["Edit: `README.md`"];
  const facts = withTasks(shared, shared, ["Edit: `*.md`"], [], [], []);
  expect(beingWritten(facts)).toEqual(["T1", "T4", "T5", "T6"]);
  expect(assess(facts).stage.tasks[1].work).toMatchObject({ state: "waiting", on: ["T1"] });
  expect(beingWritten(look(land(passFirst(facts)))).sort()).toEqual(["T2", "T4", "T5", "T6"]);
});

test("nor do those that waited behind the one that waited", () => {
  const edits = (...names) => names.map((name) => `Edit: \`${name}.md\``);
  const facts = withTasks(edits("a"), edits("a", "b", "c"), edits("b"), edits("c"), [], [], []);
  expect(beingWritten(look(land(passFirst(facts)))).sort()).toEqual(["T2", "T5", "T6", "T7"]);
});

describe("the queue", () => {
  const times = (count, step, facts) => Array.from({ length: count }).reduce(step, facts);
  const allWritten = () => times(3, (facts) => finish(facts, "change", changed), withTasks([], [], []));
  const passedAlone = () => times(3, (facts) => finish(facts, "verify", verified), allWritten());
  const due = (facts) => assess(facts).jobs.map(({ kind, under }) => (under ? `on ${under.length}` : kind));
  const fails = (job) => verified(job, 1);

  test("each written task is verified at once, alone and on top of those ahead of it", () => {
    expect(due(allWritten())).toEqual(["verify", "verify", "verify", "on 1", "on 2"]);
    expect(assess(allWritten()).jobs.map(({ prove }) => Boolean(prove))).toEqual([true, true, true, false, false]);
  });

  test("a verification goes on while those ahead land, and its result then lets the task land", () => {
    const facts = passedAlone();
    const keys = (facts) => assess(facts).jobs.flatMap(({ kind, key }) => (kind === "verify" ? key : []));
    expect(keys(look(land(facts)))).toEqual(keys(facts));

    const stacked = times(2, (facts) => finish(facts, "verify", verified), facts);
    const second = look(land(stacked));
    const { tree } = stacked.run.results.at(-2).outcome;
    expect(assess(second).jobs).toMatchObject([
      { kind: "land", onto: second.snapshot.branch.head, verifiedTree: tree },
    ]);
    expect(due(look(land(second)))).toEqual(["land"]);
  });

  test("a pass on top of others does not count once a person has pushed in between", () => {
    const stacked = times(2, (facts) => finish(facts, "verify", verified), passedAlone());
    expect(due(look(push(look(land(stacked)))))).toEqual(["verify", "on 1"]);
  });

  test("a failure on top of another counts only once that has landed, and those behind do not wait for it", () => {
    const facts = finish(passedAlone(), "verify", fails);
    expect([due(facts), assess(facts).stage.tasks[1].work.failed]).toEqual([["land", "on 1"], []]);
    expect(assess(look(land(facts))).stage.tasks[1].work.failed).toMatchObject([{ overtaken: true }]);
  });

  test("a task that fails alone leaves the queue", () => {
    expect(due(finish(allWritten(), "verify", fails))).toEqual(["change", "verify", "verify", "on 1"]);
  });

  test("a pass on the head does not stand in for the first verification, which holds the proof", () => {
    const moved = look(push(finish(withTasks([]), "change", changed)));
    const [first, onHead] = assess(moved).jobs;
    const results = [...moved.run.results, { key: onHead.key, ...verified(onHead) }];
    expect(assess({ ...moved, run: { ...moved.run, results } }).jobs).toEqual([first]);
  });
});
