import { Kysely, Migrator, SqliteDialect } from "kysely";
import Database from "libsql";
import { DeliveryStore } from "./deliveries.ts";
import { IssueStore } from "./issues.ts";
import { JobStore } from "./jobs.ts";
import { migrations } from "./migrations.ts";
import type { Tables } from "./tables.ts";

/** The only truth. Queues and caches can be lost at any moment. */
export type Store = { deliveries: DeliveryStore; issues: IssueStore; jobs: JobStore; close(): Promise<void> };

/** Creates the database if it is missing, and brings it up to date. */
export async function openStore(file: string): Promise<Store> {
  const database = new Database(file);
  // A webhook is acknowledged once it is stored, so a commit must survive a power cut.
  database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA busy_timeout = 5000");
  const db = new Kysely<Tables>({ dialect: new SqliteDialect({ database }) });

  const { error } = await new Migrator({ db, provider: { getMigrations: async () => migrations } }).migrateToLatest();
  if (error) {
    await db.destroy();
    throw error;
  }
  return {
    deliveries: new DeliveryStore(db),
    issues: new IssueStore(db),
    jobs: new JobStore(db),
    close: () => db.destroy(),
  };
}
