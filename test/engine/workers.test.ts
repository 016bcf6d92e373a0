import { once } from "node:events";
import { pino } from "pino";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { createWorkers } from "../../src/engine/workers.ts";
import { assess } from "../../src/run/assess/assess.ts";
import { createInProcessQueue } from "../../src/store/queue/in-process.ts";
import { openSqlite, sqliteDialect } from "../../src/store/sqlite.ts";
import { openStore } from "../../src/store/store.ts";
import { planning } from "../run/facts.ts";
import { aPass, key, order, sawNothing } from "../store/stores.ts";
import { gate, until } from "../world/until.ts";
import { portsFor } from "./ports.ts";

const runJob = vi.fn();
const done = { kind: "untouched" };

let database;
let store;
let logged;

beforeEach(async () => {
  vi.resetAllMocks();
  database = openSqlite(":memory:");
  store = await openStore(sqliteDialect(database));
  logged = "";
});

/** The workers of one more server on the same store. */
function aServer(limits = {}) {
  const log = pino({}, { write: (line) => (logged += line) });
  const workers = createWorkers(portsFor(store, { runJob, log, limits }), createInProcessQueue, () => {});
  onTestFinished(workers.stop);
  const wants = async (...orders) =>
    workers.jobsChanged(
      orders.map(({ job }) => job),
      await (await aPass(store)).setJobs(orders, sawNothing),
    );
  return { ...workers, wants };
}

const firstResult = (run = 1) => until("there is a result", async () => (await store.jobs.results(key, run))[0]);

test("a job that another server drops is cut off, and what it reports is not stored", async () => {
  const [running, cutOff] = [gate(), gate()];
  runJob.mockImplementation(async (_, { signal }) => {
    void running.pass();
    await once(signal, "abort");
    void cutOff.pass();
    return done;
  });
  const server = aServer();
  await server.wants(order("a"));
  await running.reached;

  await aServer().wants();
  await cutOff.reached;
  await server.stop();
  expect(await store.jobs.results(key, 1)).toEqual([]);
});

test("a stop gives the start back at once, even if the job is slow to wind down", async () => {
  const held = gate();
  runJob.mockImplementation(() => held.pass().then(() => done));
  const server = aServer();
  await server.wants(order("a"));
  await held.reached;

  const stopped = server.stop();
  await until("the job is free", async () => (await store.jobs.overdue(0)).length > 0);
  held.open();
  await stopped;
  expect((await store.jobs.start("a")).held.number).toBe(1);
});

test("a job that was started five times is not started again", async () => {
  await (await aPass(store)).setJobs([order("a")], sawNothing);
  for (let crashes = 0; crashes < 5; crashes++) await store.jobs.start("a");
  aServer().jobsChanged([order("a").job], []);
  expect((await firstResult()).message).toMatch(/started 5 times/);
  expect(runJob).not.toHaveBeenCalled();
});

test("while the database's disk is full a job waits, and keeps its work", async () => {
  const patch = Buffer.alloc(100_000, 1);
  runJob.mockImplementation(async (_, { patches }) => {
    database.exec("PRAGMA max_page_count = 1");
    await patches.save("p", patch);
    return done;
  });
  await aServer().wants(order("a"));
  await until("the cause is logged", () => logged.includes("The database's disk is full"));

  database.exec("PRAGMA max_page_count = 1000");
  expect(await firstResult()).toMatchObject(done);
  expect((await store.jobs.loadPatch("p")).equals(patch)).toBe(true);
  expect(runJob).toHaveBeenCalledOnce();
});

test("a full disk under a workspace is a fault, which spends no attempt", async () => {
  const cause = new Error("fatal: write error: No space left on device");
  runJob.mockRejectedValue(new Error("git failed.", { cause }));
  await aServer().wants(order("a"));
  expect(await firstResult()).toMatchObject({ kind: "fault", message: expect.stringContaining("disk is full") });
});

test("the day's tokens, counted as billed, are shared by all runs and servers", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date("2026-01-01T12:00:00Z"), shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  runJob.mockImplementation(async (_, { model, spend, signal }) => {
    await model.reply({}, signal);
    await spend({ input: 990, cached: 990, output: 10, discount: 900 });
    return done;
  });
  await aServer({ tokensPerDay: 100 }).wants(order("a", 1));
  expect(await firstResult(1)).toMatchObject(done);
  expect([await store.spending.today(), await store.spending.ofRun(order("a", 1))]).toEqual([100, 100]);
  await aServer({ tokensPerDay: 100 }).wants(order("b", 2));
  expect((await firstResult(2)).message).toContain("PLANFIRST_MAX_TOKENS_PER_DAY");
});

test("while other jobs fill every worker, one planner runs beside them, and each planner runs once", async () => {
  const [task, planner] = [gate(), gate()];
  runJob.mockImplementation(({ kind }) => (kind === "plan" ? planner : task).pass().then(() => done));
  const orderOf = (job) => ({ ...order(job.key), job });
  const [plan] = assess(planning()).jobs;
  const orders = [
    { kind: "survey", key: "task", commit: "c", files: [] },
    { ...plan, key: "first" },
    { ...plan, key: "second" },
  ].map(orderOf);
  await aServer({ jobs: 1 }).wants(...orders);
  await planner.reached;
  expect(runJob.mock.calls.map(([{ key }]) => key)).toEqual(["task", "first"]);

  task.open();
  await until("the second planner runs", () => runJob.mock.calls.length === 3);
  planner.open();
  await until("all have ended", async () => (await store.jobs.results(key, 1)).length === 3);
  expect(runJob.mock.calls.map(([{ key }]) => key)).toEqual(["task", "first", "second"]);
});
