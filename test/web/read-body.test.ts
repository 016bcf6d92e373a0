import { EventEmitter } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { bodyReader, MAX_WEBHOOK_BYTES } from "../../src/web/webhook-route.ts";

function uploads() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const read = bodyReader();
  return (bytes: Buffer) => {
    const request = new EventEmitter();
    const answer = read(request);
    request.emit("data", bytes);
    return { answer, end: () => request.emit("end") && answer };
  };
}

test("large bodies share one limit, which never keeps an ordinary one out and is freed when they stall", async () => {
  const begin = uploads();
  const largest = Buffer.alloc(MAX_WEBHOOK_BYTES);
  const large = Buffer.alloc(1024 * 1024, "x");
  const stalled = [1, 2, 3, 4].map(() => begin(largest).answer);

  expect(await begin(large).answer).toBe(503);
  expect(await begin(Buffer.from("{}")).end()).toBe("{}");

  vi.advanceTimersByTime(10_000);
  expect(await Promise.all(stalled)).toEqual([408, 408, 408, 408]);
  expect(await begin(large).end()).toHaveLength(large.length);
});
