import { expect, test } from "vitest";
import { Pacer, type Write } from "../../src/github/pacer.ts";
import { aClock } from "./fake-clock.ts";

async function secondsFor(count: number, write: Write | null, writesPerMinute = 60) {
  const clock = aClock();
  const pacer = new Pacer(writesPerMinute, clock);
  for (let sent = 0; sent < count; sent++) await pacer.turn(write);
  return Math.round(clock.elapsed() / 1000);
}

test.each([
  ["a burst of 20 writes goes at once", 20, "other", 60, 0],
  ["later writes go one a second", 50, "other", 60, 30],
  ["reads never wait", 500, null, 60, 0],
  ["500 comments take an hour", 500, "content", 60, 3600],
  ["the setting scales the burst and the rate", 500, "other", 600, 30],
  ["the setting scales the hourly limit", 5000, "content", 600, 3600],
])("%s", async (_, count, write, writesPerMinute, seconds) => {
  expect(await secondsFor(count, write, writesPerMinute)).toBe(seconds);
});

test("a commit goes ahead of the writes that wait", async () => {
  const pacer = new Pacer(60, aClock());
  const order = [];
  await Promise.all(
    ["other", "other", "other", "commit"].map((write) => pacer.turn(write).then(() => order.push(write))),
  );
  expect(order).toEqual(["other", "commit", "other", "other"]);
});

test("a pause holds reads too, and a shorter one does not end it", async () => {
  const clock = aClock();
  const pacer = new Pacer(60, clock);
  pacer.pause(30_000);
  pacer.pause(1_000);
  await pacer.turn(null);
  expect(clock.elapsed()).toBe(30_000);
});
