import { pino } from "pino";
import { beforeEach, expect, test, vi } from "vitest";
import { runStart, STARTS_PER_RUN } from "../../src/engine/run-start.ts";
import { JobFault } from "../../src/jobs/context.ts";
import { runJob } from "../../src/jobs/run-job.ts";
import { openSqlite, sqliteDialect } from "../../src/store/sqlite.ts";
import { openStore } from "../../src/store/store.ts";
import { Secrets } from "../../src/text/secrets.ts";
import { inReview } from "../run/facts.ts";
import { aPass, issue, order } from "../store/stores.ts";

vi.mock("../../src/jobs/run-job.ts");
vi.mock("../../src/github/lookups.ts");
vi.mock("../../src/github/branch-writer.ts");

const secret = "sk-0123456789abcdef";
const done = { kind: "untouched" };

let database;
let store;

beforeEach(async () => {
  vi.resetAllMocks();
  database = openSqlite(":memory:");
  store = await openStore(sqliteDialect(database));
});

function start(ordered = order("a"), signal = new AbortController().signal) {
  const parts = {
    store,
    connect: async () => ({}),
    clones: { open: async () => ({}) },
    models: { planner: { name: "planner" }, implementer: { name: "implementer" } },
    secrets: new Secrets([secret]),
    log: pino({ level: "silent" }),
    limits: { minutes: 1 },
  };
  return runStart(parts, { order: ordered }, signal);
}

test.each([
  ["plan", "planner"],
  ["suggest", "planner"],
  ["change", "implementer"],
  ["summarise", "implementer"],
])("a %s job gets the %s's model", async (kind, name) => {
  runJob.mockResolvedValue(done);
  await start({ ...order("a"), job: { kind, key: "a", assignment: { kind: "repair" } } });
  expect(runJob.mock.calls[0][1].model.name).toBe(name);
});

test.each([
  ["untouched", async () => done],
  ["the branch had moved", async () => null],
  ["fault: No money.", () => Promise.reject(new JobFault("No money."))],
  ["error: Error: Bad [hidden]", () => Promise.reject(new Error(`Bad ${secret}`))],
  ["cut off", (controller) => Promise.reject(controller.abort())],
])("a start is on record before it runs, and then ends as: %s", async (outcome, work) => {
  const outcomes = () => database.prepare("select outcome from starts").all();
  const controller = new AbortController();
  let before = [];
  runJob.mockImplementation(() => {
    before = outcomes();
    return work(controller);
  });
  await Promise.allSettled([start(order("a"), controller.signal)]);
  expect([before, outcomes()]).toEqual([[{ outcome: null }], [{ outcome: JSON.stringify(outcome) }]]);
});

test("a run's starts are bounded whatever their keys, and a resume allows more", async () => {
  runJob.mockResolvedValue(done);
  for (let n = 1; n < STARTS_PER_RUN; n++) await store.history.begin(`start ${n}`, order(`job ${n}`), "Job");
  expect(await start()).toBe(done);
  await expect(start()).rejects.toMatchObject({ name: "JobFault", message: expect.stringContaining("/plan resume") });
  expect(runJob).toHaveBeenCalledOnce();
  expect(await start(order("of another run", 2))).toBe(done);

  const { inbox, run } = inReview();
  await (await aPass(store)).save({ ref: issue, inbox, run: { ...run, intent: { ...run.intent, resumes: 1 } } });
  expect(await start()).toBe(done);
});
