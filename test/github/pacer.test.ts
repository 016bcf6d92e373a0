import { expect, test } from "vitest";
import { Pacer, type Write } from "../../src/github/pacer.ts";
import { aStoreInMemory } from "../store/stores.ts";
import { aClock } from "./fake-clock.ts";

/** `pacer()` is the pacer of one more server on the same store. */
async function servers(writesPerMinute = 60) {
  const clock = aClock();
  const { timers } = await aStoreInMemory();
  return { clock, pacer: (installation = 1) => new Pacer(installation, { writesPerMinute, timers, clock }) };
}

test.each([
  ["a burst of 20 writes goes at once", 20, "other", 60, 0],
  ["later writes go one a second", 50, "other", 60, 30],
  ["reads never wait", 100, null, 60, 0],
  ["500 comments take an hour", 500, "content", 60, 3600],
  ["the setting scales the burst and the rate", 500, "other", 600, 30],
  ["the setting scales the hourly limit", 250, "content", 30, 3600],
])("%s, over all servers", async (_, count, write: Write | null, writesPerMinute, seconds) => {
  const { clock, pacer } = await servers(writesPerMinute);
  const pacers = [pacer(), pacer()];
  for (let sent = 0; sent < count; sent++) await pacers[sent % 2].turn(write);
  expect(Math.round(clock.elapsed() / 1000)).toBe(seconds);
});

test("a commit goes ahead of the writes that wait", async () => {
  const pacer = (await servers()).pacer();
  const order = [];
  await Promise.all(
    ["other", "other", "other", "commit"].map((write) => pacer.turn(write).then(() => order.push(write))),
  );
  expect(order).toEqual(["other", "commit", "other", "other"]);
});

test("a pause holds an installation's reads too, on every server, and a shorter one does not end it", async () => {
  const { clock, pacer } = await servers();
  await pacer().pause(30_000);
  await pacer().pause(1_000);
  await pacer(2).turn("content");
  expect(clock.elapsed()).toBe(0);
  await pacer().turn(null);
  expect(clock.elapsed()).toBe(30_000);
});
