import { type Dialect, Kysely, Migrator } from "kysely";
import { DeliveryStore } from "./deliveries.ts";
import { HistoryStore, SpendingStore } from "./history.ts";
import { IssueStore } from "./issues.ts";
import { JobStore } from "./jobs.ts";
import { migrations } from "./migrations.ts";
import type { StoreClock, Tables } from "./tables.ts";
import { TimerStore } from "./timers.ts";

/** All durable state: queues and caches may be lost at any moment. Any call may throw `StoreUnavailable`. */
export type Store = {
  deliveries: DeliveryStore;
  history: HistoryStore;
  issues: IssueStore;
  jobs: JobStore;
  spending: SpendingStore;
  timers: TimerStore;
  backlog(): Promise<Backlog>;
  /** Deletes what nothing will read again. */
  tidy(): Promise<void>;
  close(): Promise<void>;
};

/** The work that is outstanding, over all servers. */
export type Backlog = { issues: number; waitingJobs: number; runningJobs: number; liveRuns: number };

/** Brings the database up to date. Servers that start together take turns at that. */
export async function openStore(dialect: Dialect, clock: StoreClock = { now: () => Date.now() }): Promise<Store> {
  const db = new Kysely<Tables>({ dialect });
  const { error } = await new Migrator({ db, provider: { getMigrations: async () => migrations } }).migrateToLatest();
  if (error) {
    await db.destroy();
    const isNewer = error instanceof Error && /previously executed migration .* is missing/.test(error.message);
    throw isNewer
      ? new Error("A newer version of planfirst has written it. Run that version, or restore a backup.")
      : error;
  }
  return {
    deliveries: new DeliveryStore(db, clock),
    history: new HistoryStore(db, clock),
    issues: new IssueStore(db, clock),
    jobs: new JobStore(db, clock),
    spending: new SpendingStore(db, clock),
    timers: new TimerStore(db, clock),
    backlog: () => readBacklog(db),
    tidy: () => tidy(db, clock.now()),
    close: () => db.destroy(),
  };
}

async function readBacklog(db: Kysely<Tables>): Promise<Backlog> {
  const count = db.fn.countAll().as("count");
  const row = await db
    .selectNoFrom([
      db.selectFrom("issues").select(count).where("settled", "=", 0).as("issues"),
      db.selectFrom("jobs").select(count).where("holder", "is", null).as("waiting"),
      db.selectFrom("jobs").select(count).where("holder", "is not", null).as("running"),
      db.selectFrom("runs").select(count).where("live", "=", 1).as("live"),
    ])
    .executeTakeFirstOrThrow();
  return {
    issues: Number(row.issues),
    waitingJobs: Number(row.waiting),
    runningJobs: Number(row.running),
    liveRuns: Number(row.live),
  };
}

/** GitHub redelivers for three days. The hour on top allows for clocks that differ. */
const KEEP_DELIVERIES_MS = (3 * 24 + 1) * 3_600_000;

const KEEP_TRANSCRIPTS_MS = 30 * 24 * 3_600_000;

/** Deletes the deliveries that cannot come again, old transcripts, and the patches of runs that have ended. */
async function tidy(db: Kysely<Tables>, now: number): Promise<void> {
  await db
    .deleteFrom("deliveries")
    .where("handled", "=", 1)
    .where("received_at", "<", now - KEEP_DELIVERIES_MS)
    .execute();
  const old = db
    .selectFrom("transcripts")
    .select("start_id")
    .where("at", "<", now - KEEP_TRANSCRIPTS_MS);
  await db.deleteFrom("transcripts").where("start_id", "in", old).execute();
  await db
    .deleteFrom("patches")
    .where(({ exists, selectFrom }) =>
      exists(
        selectFrom("runs")
          .select("number")
          .whereRef("runs.issue_key", "=", "patches.issue_key")
          .whereRef("runs.number", "=", "patches.run")
          .where("live", "=", 0),
      ),
    )
    .execute();
}
