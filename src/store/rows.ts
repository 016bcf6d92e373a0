import {
  type Insertable,
  type Kysely,
  type RawBuilder,
  type Selectable,
  type SelectQueryBuilder,
  sql,
  type UpdateObject,
} from "kysely";
import type { Db, Tables } from "./tables.ts";

type Table = keyof Tables;

/** Picks the rows whose columns equal all of these values. */
type Match<T extends Table> = Partial<Selectable<Tables[T]>>;

/** Kysely cannot type a query on a table that is a type parameter, so the signatures below check the callers instead. */
const untyped = (db: unknown): Kysely<Record<string, object>> => db as Kysely<Record<string, object>>;

function matching(match: object): RawBuilder<boolean> {
  const equalities = Object.entries(match).map(([column, value]) => sql`${sql.ref(column)} = ${value}`);
  return sql<boolean>`${sql.join(equalities, sql` and `)}`;
}

export function select<T extends Table>(
  db: Db,
  table: T,
  match: Match<T>,
): SelectQueryBuilder<Tables, T, Selectable<Tables[T]>> {
  return untyped(db).selectFrom<string>(table).selectAll().where(matching(match)) as never;
}

export async function update<T extends Table>(
  db: Db,
  table: T,
  match: Match<T>,
  changes: UpdateObject<Tables, T>,
): Promise<void> {
  await untyped(db).updateTable<string>(table).set(changes).where(matching(match)).execute();
}

/** False if a row with the same key is there, which is left as it is. */
export async function insertIfNew<T extends Table>(db: Db, table: T, row: Insertable<Tables[T]>): Promise<boolean> {
  const insert = untyped(db).insertInto<string>(table).values(row);
  const result = await insert.onConflict((conflict) => conflict.doNothing()).executeTakeFirst();
  return result.numInsertedOrUpdatedRows === 1n;
}

/** Inserts each row, or else makes `changes` to the row that has the same values in the `key` columns. */
export async function upsert<T extends Table>(
  db: Db,
  table: T,
  key: (keyof Tables[T])[],
  rows: Insertable<Tables[T]> | Insertable<Tables[T]>[],
  changes: UpdateObject<Tables, T>,
): Promise<void> {
  const insert = untyped(db).insertInto<string>(table).values(rows);
  await insert.onConflict((conflict) => conflict.columns(key as never[]).doUpdateSet(changes)).execute();
}

/** The value of a column, plus an amount. */
export function plus(column: `${Table}.${string}`, amount: number | null): RawBuilder<number> {
  return sql`${sql.ref(column)} + ${amount}`;
}

/** Reads one consistent snapshot. By default PostgreSQL would let each query see later commits than the one before. */
export function readConsistently<T>(db: Db, read: (tx: Db) => Promise<T>): Promise<T> {
  return db.transaction().setIsolationLevel("repeatable read").execute(read);
}
