import { pino } from "pino";
import { expect, onTestFinished, test, vi } from "vitest";
import { startEngine } from "../../src/engine/engine.ts";
import { RateLimited } from "../../src/engine/ports.ts";
import { issueKey } from "../../src/run/issue.ts";
import { createInProcessQueue } from "../../src/store/queue/in-process.ts";
import { openSqlite, sqliteDialect } from "../../src/store/sqlite.ts";
import { openStore } from "../../src/store/store.ts";
import { inReview } from "../run/facts.ts";
import { aStoreInMemory, delivery, issue } from "../store/stores.ts";
import { until } from "../world/until.ts";
import { portsFor } from "./ports.ts";

test("a sweep wakes as many open runs as the lane has room for, and reaches all even if none ends", async () => {
  const store = await aStoreInMemory();
  const record = inReview();
  for (let number = 1; number <= 20; number++) {
    const ref = { ...issue, number };
    await store.deliveries.add(ref, delivery("first"));
    const { held: pass } = await store.issues.begin(issueKey(ref));
    await pass.save({ ...record, ref }, [delivery("first")]);
    await pass.finish(true);
  }
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const woken = new Set();
  const createQueue = () => ({ start() {}, close() {}, wake: (key) => woken.add(key) });

  const engine = await startEngine(portsFor(store), createQueue);
  onTestFinished(engine.stop);
  expect(woken.size).toBe(16);
  await vi.advanceTimersByTimeAsync(150);
  expect(woken.size).toBe(17);
  await vi.advanceTimersByTimeAsync(1_000);
  expect(woken.size).toBe(20);
});

test("a paused installation's issue is put off for the pause, with no failure at any moment and no warning", async () => {
  const database = openSqlite(":memory:");
  const store = await openStore(sqliteDialect(database));
  database.exec(`
    CREATE TABLE counted (failures INTEGER);
    CREATE TRIGGER watch AFTER UPDATE OF failures ON issues BEGIN INSERT INTO counted VALUES (NEW.failures); END;
  `);
  await store.deliveries.add(issue, delivery("first"));
  const warnings = [];
  const openForge = () => Promise.reject(new RateLimited(3_600_000));
  const log = pino({ level: "warn" }, { write: (line) => warnings.push(line) });
  const engine = await startEngine(portsFor(store, { openForge, log }), createInProcessQueue);
  await until("it is due no longer", async () => (await store.issues.overdue(0)).length === 0);
  await engine.stop();

  expect(warnings).toEqual([]);
  expect(database.prepare("SELECT DISTINCT failures FROM counted").all()).toEqual([{ failures: 0 }]);
  expect((await store.issues.begin(issueKey(issue))).ms).toBeGreaterThan(3_000_000);
});
