import { expect, test } from "vitest";
import { assess } from "../../../src/run/assess/assess.ts";
import { creates, planWithTasks } from "../../journeys/implementing.ts";
import { approved, changed, finish, land, look, verified } from "../facts.ts";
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

test("tasks land one at a time, and the next is verified again on the new head", () => {
  const bothPassed = passFirst(passFirst(withTasks([], [])));
  expect(assess(bothPassed).jobs.map(({ kind }) => kind)).toEqual(["land"]);

  const landed = look(land(bothPassed));
  expect(assess(landed).jobs).toMatchObject([{ kind: "verify", commit: landed.snapshot.branch.head }]);
});
