import { expect, test } from "vitest";
import { jobsToReport } from "../../src/run/progress.ts";
import { addUsage, noUsage, subtractUsage } from "../../src/run/usage.ts";

const running = (key: string, since: number, reportedAt?: number) => ({
  key,
  isRunning: true,
  since,
  reported: reportedAt === undefined ? null : { reportedAt, doing: [] },
});
const waiting = { key: "waiting", isRunning: false, since: 0, reported: null };
const due = (jobs, now: number) => jobsToReport(jobs, now).map(({ key }) => key);

test("a running job is first reported after 30 s, and a run's jobs at most every 30 s", () => {
  expect(due([running("a", 0)], 29_999)).toEqual([]);
  expect(due([running("a", 0), running("b", 10_000)], 30_000)).toEqual(["a"]);
  expect(due([running("a", 0, 30_000), running("b", 10_000)], 59_999)).toEqual([]);
  expect(due([running("a", 0, 30_000), running("b", 10_000)], 60_000)).toEqual(["a", "b"]);
});

test("a wait for a worker is reported once, and so is its end", () => {
  const reported = { reportedAt: 3_000, doing: null };
  expect([due([waiting], 2_999), due([waiting], 3_000)]).toEqual([[], ["waiting"]]);
  expect(due([{ ...waiting, reported }], 100_000)).toEqual([]);
  expect(due([{ ...running("a", 5_000), reported }], 6_000)).toEqual(["a"]);
});

test("a sum has a price only if all of it has one", () => {
  const unpriced = { input: 10, cached: 0, output: 1 };
  const priced = { ...unpriced, dollars: 0.5 };
  expect(addUsage(addUsage(noUsage, priced), priced).dollars).toBe(1);
  expect(subtractUsage(addUsage(priced, priced), priced)).toEqual(priced);
  expect(addUsage(priced, unpriced)).not.toHaveProperty("dollars");
  expect(addUsage(noUsage, noUsage)).toEqual(noUsage);
});
