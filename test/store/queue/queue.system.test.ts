import { setImmediate as nextTurn } from "node:timers/promises";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { createBullMqQueue } from "../../../src/store/queue/bullmq.ts";
import { createInProcessQueue } from "../../../src/store/queue/in-process.ts";
import { query } from "../../world/postgres.ts";
import { gate, until } from "../../world/until.ts";
import { withPostgres } from "../stores.ts";

const HOUR = 3_600_000;

/** `open` gives the queues of one lane, as many as there are servers. `sent` resolves once so many wakes have arrived. */
function contract(open: (lane) => Promise<{ queues; sent(wakes: number): Promise<unknown> }>) {
  async function aLane(handle = async (_key: string) => {}, concurrency = 4) {
    const calls = [];
    const handler = async (key: string) => {
      calls.push(key);
      await handle(key);
    };
    const { queues, sent } = await open({ name: "lane", concurrency, handler });
    await Promise.all(queues.map((queue) => queue.start()));
    const close = () => Promise.all(queues.map((queue) => queue.close()));
    onTestFinished(close);
    let wakes = 0;
    const wake = (key: string, delayMs?: number) => queues[wakes++ % queues.length].wake(key, delayMs);
    const called = (times: number) => until(`there were ${times} calls`, () => calls.length >= times);
    return { calls, wake, sent, called, close, servers: queues.length };
  }

  test("a key that is woken while it is handled, however often, is handled once more, afterwards", async () => {
    const held = gate();
    const { calls, wake, sent, called, close } = await aLane(held.pass);
    wake("1#2");
    await held.reached;
    for (let wakes = 0; wakes < 3; wakes++) wake("1#2");
    await sent(4);
    expect(calls).toEqual(["1#2"]);

    held.open();
    await called(2);
    await close();
    expect(calls).toEqual(["1#2", "1#2"]);
  });

  test("keys are handled side by side, up to each server's limit", async () => {
    const held = gate();
    const { calls, wake, sent, called, servers } = await aLane(held.pass, 2);
    for (const key of "abcde") wake(key);
    await sent(5);
    await called(2 * servers);
    expect(calls).toHaveLength(2 * servers);

    held.open();
    await called(5);
    expect(calls.sort().join("")).toBe("abcde");
  });

  test("a delayed wake waits, and a later wake takes its place", async () => {
    const { calls, wake, called } = await aLane();
    for (const key of ["never", "sooner", "now"]) wake(key, HOUR);
    wake("sooner", 20);
    wake("now");
    await called(2);
    expect(calls.sort()).toEqual(["now", "sooner"]);
  });

  test("in a storm of wakes no key is handled twice at once, and each is handled after its last wake", async () => {
    const [active, unseen, overlaps] = [new Set(), new Set(), []];
    const { wake } = await aLane(async (key) => {
      if (active.has(key)) overlaps.push(key);
      active.add(key);
      unseen.delete(key);
      await new Promise((resolve) => setTimeout(resolve, 5));
      active.delete(key);
    });
    for (let wakes = 0; wakes < 300; wakes++) {
      const key = `key-${wakes % 7}`;
      unseen.add(key);
      wake(key, wakes % 5 === 0 ? 3 : 0);
      await nextTurn();
    }
    await until("every key was handled", () => unseen.size === 0);
    expect(overlaps).toEqual([]);
  });

  test("closing waits for the call under way, and starts no other", async () => {
    const held = gate();
    const events = [];
    const { calls, wake, close } = await aLane(() => held.pass().then(() => events.push("handled")));
    wake("a");
    await held.reached;
    const closed = close().then(() => events.push("closed"));
    wake("a");
    await nextTurn();
    held.open();
    await closed;
    expect([calls, events]).toEqual([["a"], ["handled", "closed"]]);
  });
}

describe("in process", () =>
  contract(async (lane) => ({ queues: [createInProcessQueue(lane)], sent: async () => {} })));

describe("on BullMQ, with two servers", () => {
  const postgres = withPostgres();
  let errors = [];
  beforeEach(() => {
    errors = [];
    return () => expect(errors).toEqual([]);
  });

  contract(async (lane) => {
    const url = await postgres().createDatabase();
    const arrived = "SELECT 1 FROM bullmq.event WHERE event IN ('added', 'deduplicated')";
    return {
      queues: [1, 2].map(() => createBullMqQueue(lane, url, (error) => errors.push(error))),
      sent: (wakes) => until("the wakes have arrived", async () => (await query(url, arrived)).length >= wakes),
    };
  });

  test("a URL with options is handled like any other, and they apply", async () => {
    const url = await postgres().createDatabase();
    const lane = { name: "lane", concurrency: 1, handler: vi.fn(async () => {}) };
    const withOptions = `${url}?options=-c%20application_name%3Dchosen`;
    const queue = createBullMqQueue(lane, withOptions, (error) => errors.push(error));
    onTestFinished(queue.close);
    await queue.start();
    queue.wake("a");
    await until("the wake is handled or has failed", () => lane.handler.mock.calls.length + errors.length > 0);
    expect(errors).toEqual([]);
    expect(await query(url, "SELECT 1 FROM pg_stat_activity WHERE application_name = 'chosen'")).not.toEqual([]);
  });

  test("BullMQ gets no delayed job, since moving one can deadlock with the worker that finishes it", async () => {
    const url = await postgres().createDatabase();
    const handled = gate();
    const queue = createBullMqQueue({ name: "lane", concurrency: 1, handler: handled.pass }, url, (error) =>
      errors.push(error),
    );
    await queue.start();
    queue.wake("a", 20);
    await handled.reached;
    handled.open();
    await queue.close();
    const events = (await query(url, "SELECT event FROM bullmq.event")).map(({ event }) => event);
    expect(events).toContain("added");
    expect(events).not.toContain("delayed");
  });
});
