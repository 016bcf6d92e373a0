import { expect, test } from "vitest";
import { createFloodGate } from "../../src/engine/flood.ts";

test("passes start one by one only for as long as webhooks flood in", async () => {
  let time = 0;
  const sleep = async (ms: number) => {
    time += ms;
  };
  const flood = createFloodGate({ now: () => time, sleep });
  const timeAfter = async (webhooks: number, passes: number) => {
    for (let count = 0; count < webhooks; count++) flood.noteWebhook();
    await Promise.all(Array.from({ length: passes }, flood.untilPassMayStart));
    return time;
  };
  expect([await timeAfter(29, 5), await timeAfter(1, 3), await timeAfter(0, 50)]).toEqual([0, 300, 1000]);
});
