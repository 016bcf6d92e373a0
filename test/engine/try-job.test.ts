import { expect, test, vi } from "vitest";
import { runStart } from "../../src/engine/run-start.ts";
import { tryJob } from "../../src/engine/try-job.ts";
import { Paused } from "../../src/github/errors.ts";
import { order } from "../store/stores.ts";

vi.mock("../../src/engine/run-start.ts", () => ({ runStart: vi.fn() }));

test("a rate limit puts a job off for its length, and even the last start is given back", async () => {
  runStart.mockRejectedValue(new Paused(60_000));
  const log = { child: () => log, info() {}, warn: vi.fn() };
  const parts = { log, meter: { jobEnded() {} } };
  const next = await tryJob(parts, { order: order("a"), number: 5 }, new AbortController().signal);
  expect(next).toEqual({ retryInMs: 60_000, counts: false });
  expect(log.warn).not.toHaveBeenCalled();
});
