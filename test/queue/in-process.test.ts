import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createInProcessQueue } from "../../src/queue/in-process.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** Each call takes 100 ms of fake time. */
function aQueue(concurrency = 2) {
  const calls = [];
  const start = Date.now();
  const queue = createInProcessQueue(async (key, wokenAgain) => {
    const at = Date.now() - start;
    await new Promise((resolve) => setTimeout(resolve, 100));
    calls.push([key, at, wokenAgain()]);
  }, concurrency);
  return { queue, calls };
}

test("a key that is woken while it is handled, however often, is handled once more, afterwards", async () => {
  const { queue, calls } = aQueue();
  queue.wake("a");
  await vi.advanceTimersByTimeAsync(50);
  for (let wakes = 0; wakes < 3; wakes++) queue.wake("a");
  await vi.runAllTimersAsync();
  expect(calls).toEqual([
    ["a", 0, true],
    ["a", 100, false],
  ]);
});

test("keys are handled side by side up to the limit, and one that waits is not queued twice", async () => {
  const { queue, calls } = aQueue();
  for (const key of ["a", "b", "c", "c"]) queue.wake(key);
  await vi.runAllTimersAsync();
  expect(calls.map(([key, at]) => `${key}@${at}`)).toEqual(["a@0", "b@0", "c@100"]);
});

test("a burst of delayed wakes gives one call, after the last", async () => {
  const { queue, calls } = aQueue();
  queue.wake("a", 500);
  await vi.advanceTimersByTimeAsync(300);
  queue.wake("a", 500);
  await vi.runAllTimersAsync();
  expect(calls).toEqual([["a", 800, false]]);
});

test("closing waits for the call under way, and starts no other", async () => {
  const { queue, calls } = aQueue(1);
  queue.wake("a");
  queue.wake("b");
  queue.wake("c", 10);
  const closed = queue.close().then(() => calls.map(([key]) => key));
  await vi.runAllTimersAsync();
  expect([await closed, calls.length]).toEqual([["a"], 1]);
});
