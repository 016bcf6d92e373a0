import { type Dialect, PostgresDialect, type PostgresPoolClient } from "kysely";
import pg from "pg";
import { StoreUnavailable } from "./errors.ts";

const DISK_FULL = "53100";

/** Classes of SQLSTATE for which a retry may work: connection, transaction, resources, shutdown, I/O. */
const TRANSIENT = /^(08|25|40|53|57|58)/;

export function postgresDialect(connectionString: string): Dialect {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString,
    types,
    keepAlive: true,
    connectionTimeoutMillis: 5_000,
    query_timeout: 20_000,
    // A server that is paused inside a transaction must not keep its locks from the one that takes over.
    idle_in_transaction_session_timeout: 10_000,
  });
  // A lost connection fails the query that next needs it. Without a listener, these events would end the process.
  pool.on("error", () => {});
  pool.on("connect", (client) => client.on("error", () => {}));

  const connect = async (): Promise<PostgresPoolClient> => watched(await pool.connect().catch(unavailable));
  return new PostgresDialect({ pool: { connect, end: () => pool.end() } });
}

/** After a transient failure, the state of a connection is unknown, so it is closed, which also rolls back. */
function watched(client: pg.PoolClient): PostgresPoolClient {
  let failure: Error | undefined;
  async function query(sql: string, parameters: unknown[]): Promise<pg.QueryResult> {
    if (failure) return unavailable(failure);
    return client.query(sql, parameters).catch((error: Error) => {
      if (error instanceof pg.DatabaseError && !TRANSIENT.test(error.code ?? "")) throw error;
      failure = error;
      return unavailable(error);
    });
  }
  // Kysely's type has a second signature, for cursors, which the store does not use.
  return { query: query as unknown as PostgresPoolClient["query"], release: () => client.release(failure) };
}

/** Keeps only the cause's message, because the driver attaches its client, with the password, to some errors. */
function unavailable(error: Error & { code?: string }): never {
  if (error.code === DISK_FULL) throw new StoreUnavailable("The database's disk is full. Free some space.");
  throw new StoreUnavailable(`PostgreSQL is not available (${error.message || error.code}).`);
}
