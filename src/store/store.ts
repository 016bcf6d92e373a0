import { resolve } from "node:path";
import { type Dialect, Kysely, Migrator, sql } from "kysely";
import { DeliveryStore } from "./deliveries.ts";
import { HistoryStore, SpendingStore } from "./history.ts";
import { IssueStore } from "./issues.ts";
import { JobStore } from "./jobs.ts";
import { migrations } from "./migrations.ts";
import { OverviewStore } from "./overviews.ts";
import { ProgressStore } from "./progress.ts";
import { RunReader } from "./run-reader.ts";
import type { Db, StoreClock, Tables } from "./tables.ts";
import { TimerStore } from "./timers.ts";

/** All durable state: queues and caches may be lost at any moment. Any call may throw `StoreUnavailable`. */
export type Store = {
  deliveries: DeliveryStore;
  history: HistoryStore;
  issues: IssueStore;
  jobs: JobStore;
  overviews: OverviewStore;
  progress: ProgressStore;
  reader: RunReader;
  spending: SpendingStore;
  timers: TimerStore;
  backlog(): Promise<Backlog>;
  /** Deletes what nothing will read again. */
  tidy(): Promise<void>;
  close(): Promise<void>;
};

/** The work that is outstanding, over all servers. */
export type Backlog = { issues: number; waitingJobs: number; runningJobs: number; liveRuns: number };

/** Where SQLite keeps the store. */
export function databaseFileIn(dataDir: string): string {
  return resolve(dataDir, "planfirst.db");
}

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
    overviews: new OverviewStore(db, clock),
    progress: new ProgressStore(db, clock),
    reader: new RunReader(db),
    spending: new SpendingStore(db, clock),
    timers: new TimerStore(db, clock),
    backlog: () => readBacklog(db),
    tidy: () => tidy(db, clock.now()),
    close: () => db.destroy(),
  };
}

function readBacklog(db: Db): Promise<Backlog> {
  const count = db.fn.countAll().as("count");
  // In one statement, so that work that moves from a job to its issue is not missed.
  return db
    .selectNoFrom([
      db.selectFrom("issues").select(count).where("settled", "=", 0).as("issues"),
      db.selectFrom("jobs").select(count).where("holder", "is", null).as("waitingJobs"),
      db.selectFrom("jobs").select(count).where("holder", "is not", null).as("runningJobs"),
      db.selectFrom("runs").select(count).where("live", "=", 1).as("liveRuns"),
    ])
    .$castTo<Backlog>()
    .executeTakeFirstOrThrow();
}

/** GitHub redelivers for three days. The hour on top allows for clocks that differ. */
const KEEP_DELIVERIES_MS = (3 * 24 + 1) * 3_600_000;

const KEEP_TRANSCRIPTS_MS = 30 * 24 * 3_600_000;

/** Deletes the deliveries that cannot come again, old transcripts, and the patches and checkpoints of runs that have ended. */
async function tidy(db: Db, now: number): Promise<void> {
  await sql`delete from deliveries where handled = 1 and received_at < ${now - KEEP_DELIVERIES_MS}`.execute(db);
  await sql`delete from transcripts where start_id in
    (select start_id from transcripts where at < ${now - KEEP_TRANSCRIPTS_MS})`.execute(db);
  for (const table of [sql.table("patches"), sql.table("checkpoints")]) {
    await sql`delete from ${table} where exists
      (select 1 from runs where runs.issue_key = ${table}.issue_key and runs.number = ${table}.run and live = 0)`.execute(
      db,
    );
  }
}
