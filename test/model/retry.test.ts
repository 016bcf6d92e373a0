import { expect, test } from "vitest";
import { type RequestFailure, timedOut } from "../../src/model/failure.ts";
import { retryDelay, withRetries } from "../../src/model/retry.ts";

const limited: RequestFailure = { kind: "rate-limited", words: "" };

test("the wait doubles, until the tries run out", () => {
  const waits = [1, 2, 3, 4, 5, 6, 7].map((tries) => retryDelay(limited, tries, 1000));
  expect(waits).toEqual([1000, 2000, 4000, 8000, 16_000, 32_000, null]);
});

test("the wait is never shorter than the server asked for", () => {
  expect(retryDelay({ ...limited, retryAfterMs: 20_000 }, 1, 1000)).toBe(20_000);
});

test("a long wait, or one after a timeout, is left to the job, which gives its worker up", () => {
  expect(retryDelay({ ...limited, retryAfterMs: 61_000 }, 1, 1000)).toBeNull();
  expect(retryDelay(timedOut, 1, 1000)).toBeNull();
});

test("an abort ends the wait, with its own reason", async () => {
  const controller = new AbortController();
  const reason = new Error("stopped");
  const waiting = withRetries(
    async () => ({ ok: false, failure: limited }),
    3_600_000,
    controller.signal,
    () => {},
  );
  setImmediate(() => controller.abort(reason));
  await expect(waiting).rejects.toBe(reason);
});
