import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openSqlite, sqliteDialect } from "../../src/store/sqlite.ts";
import { openStore } from "../../src/store/store.ts";
import { aFolder } from "../stand-in/fixture.ts";
import { delivery, issue, key } from "./stores.ts";

test("a full disk is named, loses nothing, and passes once there is room", async () => {
  const database = openSqlite(":memory:");
  const store = await openStore(sqliteDialect(database));
  const large = delivery("2", "x".repeat(100_000));
  await store.deliveries.add(issue, delivery("1"));

  database.exec("PRAGMA max_page_count = 1");
  await expect(store.deliveries.add(issue, large)).rejects.toMatchObject({
    name: "StoreUnavailable",
    message: "The database's disk is full. Free some space.",
  });
  expect(await store.deliveries.unhandled(key)).toEqual([delivery("1")]);

  database.exec("PRAGMA max_page_count = 1000");
  expect(await store.deliveries.add(issue, large)).toBe(true);
});

test.each([
  ["a lone statement", (store) => store.tidy()],
  ["a statement that returns rows", (store) => store.timers.advance("other", 1, 0)],
  ["a transaction", (store) => store.deliveries.add(issue, delivery("0"))],
])("after %s found the database locked, later writes are committed", async (_, write) => {
  const file = join(await aFolder(), "test.db");
  const [database, other] = [openSqlite(file), openSqlite(file)];
  const [store, reader] = [await openStore(sqliteDialect(database)), await openStore(sqliteDialect(other))];
  onTestFinished(() => Promise.all([store.close(), reader.close()]));
  database.exec("PRAGMA busy_timeout = 0");

  other.exec("BEGIN IMMEDIATE");
  await expect(write(store)).rejects.toMatchObject({ name: "StoreUnavailable" });
  expect(await store.issues.load(key)).toBeNull();
  other.exec("COMMIT");

  await store.timers.claim("timer", 0);
  expect(await reader.timers.read("timer")).toBeGreaterThan(0);
  await store.deliveries.add(issue, delivery("1"));
  expect(await reader.deliveries.unhandled(key)).toEqual([delivery("1")]);
});

test("a database that a newer version has migrated is refused", async () => {
  const database = openSqlite(":memory:");
  await openStore(sqliteDialect(database));
  database.exec("INSERT INTO kysely_migration VALUES ('999-later', '2999-01-01T00:00:00.000Z')");
  await expect(openStore(sqliteDialect(database))).rejects.toThrow("A newer version of planfirst has written it");
});
