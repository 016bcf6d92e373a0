import { expect, test, vi } from "vitest";
import { work } from "../../src/engine/work.ts";
import { ModelError } from "../../src/model/model.ts";
import { openSqlite, sqliteDialect } from "../../src/store/sqlite.ts";
import { openStore } from "../../src/store/store.ts";
import { aPass, key, order, sawNothing } from "../store/stores.ts";
import { portsFor } from "./ports.ts";

const MINUTE = 60_000;
const down = () => Promise.reject(new ModelError("unreachable", "It is down.", "Look at it."));

/** A job that asks the model until it fails, on a clock that skips each wait. */
async function aJobAsking(reply, limits = {}) {
  const clock = { time: 0, now: () => clock.time };
  const store = await openStore(sqliteDialect(openSqlite(":memory:")), clock);
  await (await aPass(store)).setJobs([order("a")], sawNothing);
  async function runJob(_, { model, signal }) {
    for (;;) await model.reply({}, signal);
  }
  const ports = portsFor(store, { clock, runJob, limits, models: { implementer: { name: "m", reply } } });
  const { signal } = new AbortController();

  async function startOnce() {
    const { held } = await store.jobs.start("a");
    const waitMs = await work(ports, held, { cancelled: signal, stopping: signal });
    clock.time += waitMs;
    return { waitMs, number: held.number, delay: held.delay };
  }
  return { clock, startOnce, results: () => store.jobs.results(key, 1) };
}

test("an outage uses up no start, is tried at growing intervals, and asks for a person after an hour", async () => {
  const { clock, startOnce, results } = await aJobAsking(down);
  const starts = [];
  do starts.push(await startOnce());
  while (starts.at(-1).waitMs !== null);

  const waits = starts.map(({ waitMs }) => waitMs);
  expect([waits[0], Math.max(...waits), clock.time]).toEqual([2_000, 5 * MINUTE, 60 * MINUTE]);
  expect(new Set(starts.map(({ number }) => number))).toEqual(new Set([1]));
  expect(await results()).toMatchObject([
    { kind: "fault", message: "The model has been unavailable for an hour. It is down. Look at it." },
  ]);
});

test("a reply ends the outage, so the next one has its own hour", async () => {
  const reply = vi.fn(down);
  const { clock, startOnce } = await aJobAsking(reply);
  await startOnce();
  clock.time = 61 * MINUTE;
  reply.mockResolvedValueOnce({});
  expect(await startOnce()).toMatchObject({ waitMs: 2_000, delay: { kind: "outage", since: 61 * MINUTE } });
});

test("a provider that names a time is left alone until then", async () => {
  const limited = Object.assign(new ModelError("rate-limited", "Slow down."), { retryAfterMs: 20 * MINUTE });
  const { startOnce } = await aJobAsking(() => Promise.reject(limited));
  expect((await startOnce()).waitMs).toBe(20 * MINUTE);
});

test("a provider that stays silent for the whole time limit is an outage, and not a failed attempt", async () => {
  const silent = (_, signal) => new Promise((_, reject) => signal.addEventListener("abort", reject));
  const { startOnce, results } = await aJobAsking(silent, { minutes: 0.001 });
  expect((await startOnce()).delay.text).toMatch(/"m" gave no reply within/);
  expect(await results()).toEqual([]);
});
