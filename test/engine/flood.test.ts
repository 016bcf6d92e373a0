import { expect, test } from "vitest";
import { createFloodGate } from "../../src/engine/flood.ts";

/** How long the passes wait in all, after webhooks that came `apartMs` apart to a process that was so busy. */
async function waitAfter({ webhooks = 10, apartMs = 1, busyShare = 1, passes = 3 }) {
  let time = 0;
  const sleep = async (ms: number) => {
    time += ms;
  };
  const flood = createFloodGate({ now: () => time, sleep }, () => time * busyShare);
  for (let count = 0; count < webhooks; count++) await sleep(apartMs).then(flood.noteWebhook);
  const before = time;
  await Promise.all(Array.from({ length: passes }, flood.untilPassMayStart));
  return time - before;
}

test.each([
  ["webhooks keep the process busy", {}, 750],
  ["passes let webhooks through only slowly", { apartMs: 500 }, 750],
  ["the flood ends", { passes: 50 }, 1000],
  ["there are only a few webhooks", { webhooks: 9 }, 0],
  ["the process has time for both", { busyShare: 0.4 }, 0],
])("if %s (%j), passes wait %i ms", async (_, facts, ms) => {
  expect(await waitAfter(facts)).toBe(ms);
});
