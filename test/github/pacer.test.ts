import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { RateLimited } from "../../src/engine/ports.ts";
import { MAX_SLEEP_MS, Pacer, type WriteKind } from "../../src/github/pacer.ts";
import { aStoreInMemory } from "../store/stores.ts";
import { gate } from "../world/until.ts";
import { aClock } from "./fake-clock.ts";

/** `pacer()` is the pacer of one more server on the same store. */
async function servers(writesPerMinute = 60) {
  const clock = aClock();
  const { timers } = await aStoreInMemory();
  return { clock, pacer: (installation = 1) => new Pacer(installation, { writesPerMinute, timers, clock }) };
}

/** 0 if the turn came, and otherwise when to come back. */
const putOffBy = (turn: Promise<void>) =>
  turn.then(
    () => 0,
    (error) => (error instanceof RateLimited ? error.ms : Promise.reject(error)),
  );

async function takeTurns(pacer: Pacer, count: number, write: WriteKind) {
  for (let taken = 0; taken < count; taken++) await pacer.turn(write);
}

test.each([
  ["a burst of 20 writes goes at once", 20, "other", 60, 0],
  ["later writes go one a second", 50, "other", 60, 30],
  ["reads never wait", 100, null, 60, 0],
  ["500 comments take an hour", 500, "content", 60, 3600],
  ["the setting scales the burst and the rate", 500, "other", 600, 30],
  ["the setting scales the hourly limit", 250, "content", 30, 3600],
])("%s, over all servers", async (_, count, write: WriteKind | null, writesPerMinute, seconds) => {
  const { clock, pacer } = await servers(writesPerMinute);
  const pacers = [pacer(), pacer()];
  for (let sent = 0; sent < count; ) {
    const ms = await putOffBy(pacers[sent % 2].turn(write));
    if (ms === 0) sent++;
    else await clock.sleep(MAX_SLEEP_MS);
  }
  expect(Math.round(clock.elapsed() / 1000)).toBe(seconds);
});

test("a commit goes ahead of the writes that wait", async () => {
  const { clock, pacer: aPacer } = await servers();
  const [pacer, asleep] = [aPacer(), gate()];
  await takeTurns(pacer, 20, "other");
  clock.sleep = asleep.pass;
  const order = [];
  const turn = (write) => pacer.turn(write).then(() => order.push(write));
  const others = ["other", "other", "other"].map(turn);
  await asleep.reached;
  const commit = turn("commit");
  await setImmediate();
  asleep.open();
  await Promise.all([...others, commit]);
  expect(order).toEqual(["commit", "other", "other", "other"]);
});

test("a pause holds an installation's reads too, on every server, and a shorter one does not end it", async () => {
  const { clock, pacer } = await servers();
  await pacer().pause.extend(4_000);
  await pacer().pause.extend(1_000);
  await pacer(2).turn("content");
  expect(clock.elapsed()).toBe(0);
  await pacer().turn(null);
  expect(clock.elapsed()).toBe(4_000);
});

test("a long pause is not slept through, and those whom it puts off use up no turn", async () => {
  const { clock, pacer } = await servers();
  await pacer().pause.extend(6_000);
  for (const write of [null, "commit", ...Array(200).fill("content")]) {
    expect(await putOffBy(pacer().turn(write))).toBe(6_000);
  }
  await clock.sleep(6_000);
  await takeTurns(pacer(), 20, "content");
  expect(clock.elapsed()).toBe(6_000);
});

test("comments past the hourly limit are put off, each to a time of its own, and other writes go on", async () => {
  const { clock, pacer: aPacer } = await servers();
  const pacer = aPacer();
  while ((await putOffBy(pacer.turn("content"))) === 0);
  const before = clock.elapsed();

  const waits = await Promise.all(Array.from({ length: 100 }, () => putOffBy(pacer.turn("content"))));
  expect(clock.elapsed()).toBe(before);
  expect(waits[1] - waits[0]).toBe(18_000);
  expect(Math.max(...waits)).toBe(5 * 60_000);
  expect(await putOffBy(pacer.turn("other"))).toBe(0);
});

test.each([60, 6, 1])("at %i writes a minute, a comment that was put off comes back to two turns", async (rate) => {
  const { clock, pacer: aPacer } = await servers(rate);
  const pacer = aPacer();
  let ms = 0;
  while (ms === 0) ms = await putOffBy(pacer.turn("content"));
  await clock.sleep(ms);
  expect([await putOffBy(pacer.turn("content")), await putOffBy(pacer.turn("content"))]).toEqual([0, 0]);
});

test("the wait in line counts: of many writes at once only a few stay, but every commit does", async () => {
  const pacer = (await servers()).pacer();
  const staying = async (write) =>
    (await Promise.all(Array.from({ length: 16 }, () => putOffBy(pacer.turn(write))))).filter((ms) => ms === 0).length;
  expect(await staying("other")).toBe(16);
  await takeTurns(pacer, 4, "other");
  expect(await staying("other")).toBe(6);
  expect(await staying("commit")).toBe(16);
});

test("there is room for writes that can wait until half of the burst is used, and none during a pause", async () => {
  const [busy, paused] = [1, 2].map((await servers()).pacer);
  await takeTurns(busy, 10, "other");
  expect(await busy.hasRoom()).toBe(true);
  await busy.turn("other");
  await paused.pause.extend(1_000);
  expect([await busy.hasRoom(), await paused.hasRoom()]).toEqual([false, false]);
});

test("a reaction goes first, and then the issue that began to write first, even before another's commit", async () => {
  const { clock, pacer: aPacer } = await servers();
  const [pacer, asleep] = [aPacer(), gate()];
  for (let taken = 0; taken < 20; taken++) await pacer.turn("other", "first");
  clock.sleep = asleep.pass;
  const order = [];
  const writes = ["other second", "commit second", "other first", "reaction third"];
  const turns = writes.map((each) => pacer.turn(...each.split(" ")).then(() => order.push(each)));
  await asleep.reached;
  await setImmediate();
  asleep.open();
  await Promise.all(turns);
  expect(order).toEqual(writes.toReversed());
});

test("a write that many commits overtake is put off, and holds no worker", async () => {
  const pacer = (await servers()).pacer();
  await takeTurns(pacer, 20, "other");
  const other = putOffBy(pacer.turn("other"));
  await Promise.all(Array.from({ length: 16 }, () => pacer.turn("commit")));
  expect(await other).toBeGreaterThan(10_000);
});
