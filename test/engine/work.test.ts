import { pino } from "pino";
import { beforeEach, expect, test, vi } from "vitest";
import { RateLimited } from "../../src/engine/ports.ts";
import { STARTS_PER_RUN, work } from "../../src/engine/work.ts";
import { JobFault } from "../../src/jobs/context.ts";
import { openSqlite, sqliteDialect } from "../../src/store/sqlite.ts";
import { openStore } from "../../src/store/store.ts";
import { Secrets } from "../../src/text/secrets.ts";
import { inReview } from "../run/facts.ts";
import { aPass, issue, order } from "../store/stores.ts";
import { portsFor } from "./ports.ts";

const secret = "sk-0123456789abcdef";
const done = { kind: "untouched" };

let database;
let store;
let runJob;
let warnings;

beforeEach(async () => {
  database = openSqlite(":memory:");
  store = await openStore(sqliteDialect(database));
  runJob = vi.fn().mockResolvedValue(done);
  warnings = [];
});

/** Works on one start, and gives what it ended with: a result, or when to start again. */
async function start(ordered = order("a"), { signal = new AbortController().signal, number = 1 } = {}) {
  const log = pino({ level: "warn" }, { write: (line) => warnings.push(line) });
  const end = vi.fn();
  await work(
    portsFor(store, { runJob, log, secrets: new Secrets([secret]) }),
    { order: ordered, number, finish: end, release: end },
    { cancelled: signal, stopping: signal },
  );
  return end.mock.lastCall[0];
}

test.each([
  ["plan", "planner"],
  ["suggest", "planner"],
  ["change", "implementer"],
  ["summarise", "implementer"],
])("a %s job gets the %s's model", async (kind, name) => {
  await start({ ...order("a"), job: { kind, key: "a", assignment: { kind: "repair" } } });
  expect(runJob.mock.calls[0][1].model.name).toBe(name);
});

test.each([
  ["untouched", async () => done],
  ["the branch had moved", async () => null],
  ["fault: No money.", () => Promise.reject(new JobFault("No money."))],
  ["error: Error: Bad [hidden]", () => Promise.reject(new Error(`Bad ${secret}`))],
  ["cut off", (controller) => Promise.reject(controller.abort())],
])("a start is on record before it runs, and then ends as: %s", async (outcome, job) => {
  const outcomes = () => database.prepare("select outcome from starts").all();
  const controller = new AbortController();
  let before = [];
  runJob.mockImplementation(() => {
    before = outcomes();
    return job(controller);
  });
  await start(order("a"), controller);
  expect([before, outcomes()]).toEqual([[{ outcome: null }], [{ outcome: JSON.stringify(outcome) }]]);
});

test("a run's starts are bounded whatever their keys, and a resume allows more", async () => {
  for (let n = 1; n < STARTS_PER_RUN; n++) await store.history.begin(`start ${n}`, order(`job ${n}`), "Job");
  expect(await start()).toEqual(done);
  expect(await start()).toMatchObject({ kind: "fault", message: expect.stringContaining("/plan resume") });
  expect(runJob).toHaveBeenCalledOnce();
  expect(await start(order("of another run", 2))).toEqual(done);

  const { inbox, run } = inReview();
  await (await aPass(store)).save({ ref: issue, inbox, run: { ...run, intent: { ...run.intent, resumes: 1 } } });
  expect(await start()).toEqual(done);
});

test("a rate limit postpones a job for its length, and even the last start is given back", async () => {
  runJob.mockRejectedValue(new RateLimited(60_000));
  expect(await start(order("a"), { number: 5 })).toEqual({ retryInMs: 60_000, counts: false });
  expect(warnings).toEqual([]);
});

test("a secret that a command printed is not stored", async () => {
  runJob.mockResolvedValue({ kind: "verified", runs: [{ command: "cat .env", output: `KEY=${secret}` }] });
  expect((await start()).runs).toEqual([{ command: "cat .env", output: "KEY=[hidden]" }]);
});
