import { expect, onTestFinished, test } from "vitest";
import { StoreUnavailable } from "../../src/store/errors.ts";
import { migrations } from "../../src/store/migrations.ts";
import { postgresDialect } from "../../src/store/postgres.ts";
import { openStore } from "../../src/store/store.ts";
import { query } from "../world/postgres.ts";
import { delivery, issue, key, withPostgres } from "./stores.ts";

const postgres = withPostgres();

async function open(url: string) {
  const store = await openStore(postgresDialect(url));
  onTestFinished(store.close);
  return store;
}

test("servers that start at once on an empty database migrate it once", async () => {
  const url = await postgres().createDatabase();
  await Promise.all(Array.from({ length: 6 }, () => open(url)));
  const applied = await query(url, "SELECT name FROM kysely_migration ORDER BY name");
  expect(applied.map(({ name }) => name)).toEqual(Object.keys(migrations));
});

test("a database that goes away is named as unavailable, and is used again once it is back", async () => {
  const store = await open(await postgres().createDatabase());
  await store.deliveries.add(issue, delivery("1"));

  await postgres().stop();
  await expect(store.deliveries.add(issue, delivery("2"))).rejects.toThrow(StoreUnavailable);
  await postgres().start();
  await store.deliveries.add(issue, delivery("3"));
  expect(await store.deliveries.unhandled(key)).toEqual([delivery("1"), delivery("3")]);
});

test.each([
  ["a full disk", "RAISE disk_full", /disk is full/],
  ["a connection that is lost inside a transaction", "PERFORM pg_terminate_backend(pg_backend_pid())", /not available/],
])("%s is named, and leaves nothing half stored", async (_, failure, message) => {
  const url = await postgres().createDatabase();
  const store = await open(url);
  await query(
    url,
    `CREATE FUNCTION fail() RETURNS trigger AS $$ BEGIN ${failure}; RETURN NEW; END $$ LANGUAGE plpgsql;
     CREATE TRIGGER fail BEFORE INSERT ON issues FOR EACH ROW EXECUTE FUNCTION fail()`,
  );

  await expect(store.deliveries.add(issue, delivery("1"))).rejects.toMatchObject({
    name: "StoreUnavailable",
    message: expect.stringMatching(message),
  });
  await query(url, "DROP TRIGGER fail ON issues");
  expect(await store.deliveries.add(issue, delivery("1"))).toBe(true);
});
