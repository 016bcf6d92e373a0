import { expect, test } from "vitest";
import { createRightOfWay } from "../../src/engine/right-of-way.ts";
import { aClock } from "../github/fake-clock.ts";

async function startsOfPassesAfter(bursts: number[]) {
  const clock = aClock();
  const { forWebhook, turnOfPass } = createRightOfWay(clock);
  for (const length of bursts) await Promise.all(Array.from({ length }, () => forWebhook(async () => {})));
  const starts = [];
  while (starts.length < 6) starts.push(await turnOfPass().then(clock.elapsed));
  return starts;
}

test("passes do not wait while webhooks are stored as they come", async () => {
  expect(await startsOfPassesAfter([3, 3, 3])).toEqual([0, 0, 0, 0, 0, 0]);
});

test("in a flood passes go on at intervals, and all at once when it is over", async () => {
  expect(await startsOfPassesAfter([20])).toEqual([0, 250, 500, 500, 500, 500]);
});
