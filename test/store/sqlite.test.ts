import { expect, test } from "vitest";
import { openSqlite, sqliteDialect } from "../../src/store/sqlite.ts";
import { openStore } from "../../src/store/store.ts";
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

test("a database that a newer version has migrated is refused", async () => {
  const database = openSqlite(":memory:");
  await openStore(sqliteDialect(database));
  database.exec("INSERT INTO kysely_migration VALUES ('999-later', '2999-01-01T00:00:00.000Z')");
  await expect(openStore(sqliteDialect(database))).rejects.toThrow("A newer version of planfirst has written it");
});
