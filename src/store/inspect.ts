import { pathToFileURL } from "node:url";
import { Kysely, sql } from "kysely";
import Database from "libsql";
import { type MigrationState, migrationState } from "./migrations.ts";

export type StoreState = MigrationState | { kind: "read-only" } | { kind: "unusable"; cause: string };

/**
 * Reads a database that exists, without locking out or migrating anything. `hasLog` says that its `-wal` file exists,
 * as it does while a server runs. Without one, even a read-only connection would create that file and leave it behind.
 */
export function inspectSqlite(file: string, hasLog: boolean): StoreState {
  let database: Database.Database | undefined;
  try {
    database = new Database(`${pathToFileURL(file)}?${hasLog ? "mode=ro" : "immutable=1"}`);
    database.exec("PRAGMA busy_timeout = 5000");
    const column = (query: string): string[] => (database?.prepare(query).raw().all() ?? []).flat().map(String);
    const [integrity = ""] = column("PRAGMA quick_check(1)");
    if (integrity !== "ok") return { kind: "unusable", cause: integrity };
    const isUsed = column("SELECT name FROM sqlite_master").includes("kysely_migration");
    return migrationState(isUsed ? column("SELECT name FROM kysely_migration") : []);
  } catch (error) {
    return { kind: "unusable", cause: (error as Error).message };
  } finally {
    database?.close();
  }
}

export async function inspectPostgres(url: string): Promise<StoreState> {
  const { postgresDialect } = await import("./postgres.ts");
  const db = new Kysely<{ kysely_migration: { name: string } }>({ dialect: postgresDialect(url) });
  try {
    const { rows } = await sql<{ used: boolean; writable: boolean | null }>`
      SELECT to_regclass('kysely_migration') IS NOT NULL AS used,
        has_schema_privilege(current_schema(), 'CREATE')
          AND current_setting('transaction_read_only') = 'off' AS writable`.execute(db);
    if (!rows[0]?.writable) return { kind: "read-only" };
    const applied = rows[0].used ? await db.selectFrom("kysely_migration").select("name").execute() : [];
    return migrationState(applied.map(({ name }) => name));
  } catch (error) {
    return { kind: "unusable", cause: (error as Error).message };
  } finally {
    await db.destroy();
  }
}
