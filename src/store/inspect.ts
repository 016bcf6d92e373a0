import { pathToFileURL } from "node:url";
import { type Dialect, Kysely, sql } from "kysely";
import Database from "libsql";
import { type MigrationState, migrationState } from "./migrations.ts";
import { sqliteDialect } from "./sqlite.ts";
import type { Db, Tables } from "./tables.ts";

export type StoreState = MigrationState | { kind: "read-only" } | { kind: "unusable"; cause: string };

/**
 * Reads a database that exists, without locking out or migrating anything. `hasLog` says that its `-wal` file exists,
 * as it does while a server runs. Without one, even a read-only connection would create that file and leave it behind.
 */
export function inspectSqlite(file: string, hasLog: boolean): Promise<StoreState> {
  const open = (): Dialect =>
    sqliteDialect(new Database(`${pathToFileURL(file)}?${hasLog ? "mode=ro" : "immutable=1"}`));
  return inspect(open, async (db) => {
    await sql`PRAGMA busy_timeout = 5000`.execute(db);
    const { rows } = await sql<{ quick_check: string }>`PRAGMA quick_check(1)`.execute(db);
    const integrity = rows[0]?.quick_check ?? "";
    return integrity === "ok" ? migrationState(db) : { kind: "unusable", cause: integrity };
  });
}

export async function inspectPostgres(url: string): Promise<StoreState> {
  const { postgresDialect } = await import("./postgres.ts");
  const open = (): Dialect => postgresDialect(url);
  return inspect(open, async (db) => {
    const { rows } = await sql<{ writable: boolean | null }>`
      SELECT has_schema_privilege(current_schema(), 'CREATE')
        AND current_setting('transaction_read_only') = 'off' AS writable`.execute(db);
    return rows[0]?.writable ? migrationState(db) : { kind: "read-only" };
  });
}

async function inspect(open: () => Dialect, read: (db: Db) => Promise<StoreState>): Promise<StoreState> {
  try {
    const db = new Kysely<Tables>({ dialect: open() });
    return await read(db).finally(() => db.destroy());
  } catch (error) {
    return { kind: "unusable", cause: (error as Error).message };
  }
}
