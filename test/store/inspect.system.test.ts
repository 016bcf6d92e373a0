import { copyFile, readdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { inspectPostgres, inspectSqlite } from "../../src/store/inspect.ts";
import { postgresDialect } from "../../src/store/postgres.ts";
import { openSqlite, sqliteDialect } from "../../src/store/sqlite.ts";
import { openStore } from "../../src/store/store.ts";
import { aFolder } from "../stand-in/fixture.ts";
import { postgresMissing, query, startPostgres } from "../world/postgres.ts";

const fromTheFuture = "INSERT INTO kysely_migration VALUES ('999-future', '')";

async function aDatabase() {
  const directory = await aFolder();
  const file = join(directory, "odd name?.db");
  const database = openSqlite(file);
  const store = await openStore(sqliteDialect(database));
  onTestFinished(() => store.close());
  return { file, database };
}

test("SQLite is read in the middle of a server's write, with what is only in its log", async () => {
  const { file, database } = await aDatabase();
  database.exec("BEGIN IMMEDIATE");
  expect(await inspectSqlite(file, true)).toEqual({ kind: "ready", pending: 0 });
  database.exec(`${fromTheFuture}; COMMIT`);
  expect(await inspectSqlite(file, true)).toEqual({ kind: "newer" });
});

test("a stopped server's SQLite file is not changed, and gets no file beside it", async () => {
  const { file, database } = await aDatabase();
  database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  const copy = join(await aFolder(), "copy.db");
  await copyFile(file, copy);

  expect(await inspectSqlite(copy, false)).toEqual({ kind: "ready", pending: 0 });

  expect(await readdir(dirname(copy))).toEqual(["copy.db"]);
  expect((await readFile(copy)).equals(await readFile(file))).toBe(true);
});

test("PostgreSQL is read and never migrated", async ({ skip }) => {
  skip(Boolean(postgresMissing), postgresMissing);
  const postgres = await startPostgres();
  onTestFinished(postgres.close);
  const url = await postgres.createDatabase();

  expect(await inspectPostgres(url)).toEqual({ kind: "empty" });
  expect(await query(url, "SELECT 1 FROM pg_tables WHERE schemaname = 'public'")).toEqual([]);
  await (await openStore(postgresDialect(url))).close();
  expect(await inspectPostgres(url)).toEqual({ kind: "ready", pending: 0 });

  const readOnly = new URL(url);
  readOnly.searchParams.set("options", "-c default_transaction_read_only=on");
  expect(await inspectPostgres(readOnly.href)).toEqual({ kind: "read-only" });
  const absent = Object.assign(new URL(url), { pathname: "/absent" });
  expect(await inspectPostgres(absent.href)).toEqual({ kind: "unusable", cause: expect.stringContaining("absent") });
});
