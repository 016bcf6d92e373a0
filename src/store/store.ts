import { type Dialect, Kysely, Migrator } from "kysely";
import { type Backlog, readBacklog } from "./backlog.ts";
import { DeliveryStore } from "./deliveries.ts";
import { HistoryStore } from "./history.ts";
import { IssueStore } from "./issues.ts";
import { JobStore } from "./jobs.ts";
import { migrations } from "./migrations.ts";
import { SpendingStore } from "./spending.ts";
import type { StoreClock, Tables } from "./tables.ts";
import { tidy } from "./tidy.ts";
import { TimerStore } from "./timers.ts";

/** The only truth. Queues and caches can be lost at any moment. Any call may throw `StoreUnavailable`. */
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
