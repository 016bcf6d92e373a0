import { pino } from "pino";
import { expect, onTestFinished, test, vi } from "vitest";
import { issueKey } from "../../src/core/issue.ts";
import { startEngine } from "../../src/engine/engine.ts";
import { inReview } from "../flow/facts.ts";
import { aStoreInMemory, delivery, issue } from "../store/stores.ts";

test("a sweep wakes as many open runs as the lane has room for, and reaches all even if none ends", async () => {
  const store = await aStoreInMemory();
  const record = inReview();
  for (let number = 1; number <= 20; number++) {
    const ref = { ...issue, number };
    await store.deliveries.add(ref, delivery("first"));
    const { held: pass } = await store.issues.begin(issueKey(ref));
    await pass.save({ ...record, ref }, [delivery("first")]);
    await pass.finish(true);
  }
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const woken = new Set();
  const createQueue = () => ({ start() {}, close() {}, wake: (key) => woken.add(key) });

  const engine = await startEngine({
    store,
    createQueue,
    limits: {},
    sweepSeconds: 300,
    log: pino({ level: "silent" }),
  });
  onTestFinished(engine.stop);
  expect(woken.size).toBe(16);
  await vi.advanceTimersByTimeAsync(150);
  expect(woken.size).toBe(17);
  await vi.advanceTimersByTimeAsync(1_000);
  expect(woken.size).toBe(20);
});
