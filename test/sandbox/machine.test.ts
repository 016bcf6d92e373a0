import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { createMachine } from "../../src/sandbox/machine.ts";
import { gate, until } from "../world/until.ts";

/** Two cores, whose idle share a test sets. A suite runs until it is ended. */
function aMachine(idle: number) {
  const [load, times, running] = [{ idle }, { idle: 0, all: 0 }, []];
  async function sleep(_, signal) {
    await setImmediate(null, { signal });
    Object.assign(times, { idle: times.idle + load.idle, all: times.all + 1 });
  }
  const machine = createMachine({ cores: 2, times: () => ({ ...times }), sleep });
  function start(name: string, { alone = false, signal = new AbortController().signal } = {}) {
    const held = gate();
    const ended = machine.inTurn(() => running.push(name) && held.pass(), signal, alone);
    return { ended, end: () => held.open() ?? ended };
  }
  const samples = (count = times.all + 5) => until("the load was sampled", () => times.all >= count);
  return { load, running, start, samples };
}

test("on busy processors only one suite runs for each core, and more once they have time to spare", async () => {
  const { load, running, start, samples } = aMachine(0);
  const suites = ["a", "b", "c", "d"].map((name) => start(name));
  await samples();
  expect(running).toEqual(["a", "b"]);
  expect((await suites[0].end()).wasCrowded).toBe(true);
  await samples();
  expect(running).toEqual(["a", "b", "c"]);
  load.idle = 1;
  await until("the last one runs", () => running.length === 4);
});

test("a suite that asks to be alone waits for the others, and holds back those after it", async () => {
  const { running, start, samples } = aMachine(0);
  const [first, alone] = [start("first"), start("alone", { alone: true }), start("later")];
  await samples();
  expect(running).toEqual(["first"]);
  await first.end();
  await samples();
  expect(running).toEqual(["first", "alone"]);
  expect((await alone.end()).wasCrowded).toBe(false);
  await until("the last one runs", () => running.length === 3);
});

test("a suite that is cancelled while it waits takes no place", async () => {
  const { running, start, samples } = aMachine(0);
  const cancel = new AbortController();
  const [first, , cancelled] = [start("a"), start("b"), start("c", { signal: cancel.signal }), start("d")];
  await samples();
  cancel.abort();
  await expect(cancelled.ended).rejects.toThrow();
  await first.end();
  await until("the next one runs", () => running.length === 3);
  expect(running).toEqual(["a", "b", "d"]);
});
