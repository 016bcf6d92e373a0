import { openSqlite, sqliteDialect } from "../../src/store/sqlite.ts";
import { openStore } from "../../src/store/store.ts";
import type { World } from "./world.ts";

let current: World;

const database = openSqlite(":memory:");
const store = await openStore(sqliteDialect(database), { now: () => current.time });
const tables = database
  .prepare("select name from sqlite_master where type = 'table' and name not like 'kysely%'")
  .all()
  .map(({ name }) => name);

/**
 * The real store, on this world's clock. Migrating and preparing statements cost more than a whole history, so
 * histories take turns with one database.
 */
export function emptyStore(world: World) {
  current = world;
  database.exec(tables.map((table) => `delete from "${table}";`).join(""));
  return store;
}
