import { type Dialect, SqliteDialect, type SqliteStatement } from "kysely";
import Database from "libsql";
import { LRUCache } from "lru-cache";
import { StoreUnavailable } from "./errors.ts";

/** Creates the file if it is missing. */
export function openSqlite(file: string): Database.Database {
  const database = new Database(file);
  // First, because choosing the journal needs a lock that a reader, such as a backup, may hold for a moment.
  database.exec("PRAGMA busy_timeout = 5000");
  // A webhook is acknowledged once it is stored, so a commit must survive a power cut.
  database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
  // The write-ahead log is copied into the main file at 8,000 pages (32 MB), not 1,000. A busy server writes the same
  // pages over and over, so this saves many copies.
  database.exec("PRAGMA wal_autocheckpoint = 8000");
  return database;
}

export function sqliteDialect(database: Database.Database): Dialect {
  const statements = new LRUCache<string, Database.Statement>({ max: 200, memoMethod: (sql) => database.prepare(sql) });

  // The driver leaves a prepared write that met a lock unfinished, and nothing commits after that. `exec` has no such
  // fault, so every write gets its lock from `exec` first.
  function inTransaction<T>(write: () => T): T {
    if (database.inTransaction) return write();
    database.exec("BEGIN IMMEDIATE");
    try {
      const result = write();
      database.exec("COMMIT");
      return result;
    } finally {
      if (database.inTransaction) database.exec("ROLLBACK");
    }
  }

  function prepare(sql: string): SqliteStatement {
    // On a full disk SQLite rolls back by itself, and the failure of a second rollback would hide the cause.
    const statement = statements.memo(sql === "rollback" && !database.inTransaction ? "select 1" : sql);
    const isWrite = /^(insert|update|delete)\b/i.test(sql);
    const execute = <T>(query: () => T): T => explained(() => (isWrite ? inTransaction(query) : query()));
    return {
      reader: statement.reader,
      all: (parameters) => execute(() => statement.all(parameters)),
      run: (parameters) => execute(() => statement.run(parameters)),
      iterate: (parameters) => statement.iterate(parameters),
    };
  }

  const dialect = new SqliteDialect({ database: { prepare, close: () => database.close() } });
  const driver = dialect.createDriver();
  // Only `readConsistently` sets an isolation level, and it needs no lock.
  driver.beginTransaction = async (_, { isolationLevel }) =>
    void explained(() => database.exec(isolationLevel ? "BEGIN" : "BEGIN IMMEDIATE"));
  return Object.assign(dialect, { createDriver: () => driver });
}

export function sqliteCode(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}

function explained<T>(query: () => T): T {
  try {
    return query();
  } catch (cause) {
    const code = sqliteCode(cause);
    if (code === "SQLITE_FULL") throw new StoreUnavailable("The database's disk is full. Free some space.", { cause });
    if (!/^SQLITE_(IOERR|BUSY)/.test(code)) throw cause;
    throw new StoreUnavailable(`The database's file cannot be used just now (${code}).`, { cause });
  }
}

/**
 * Locks a file until the returned function is called or the process ends, however it ends. Null if another holds it.
 * Node has no file locks of its own, so this borrows SQLite's, in a transaction that writes nothing.
 */
export function lockFile(file: string): (() => void) | null {
  const database = new Database(file);
  try {
    database.exec("PRAGMA busy_timeout = 0; PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return () => void database.close();
  } catch (error) {
    database.close();
    if (sqliteCode(error) === "SQLITE_BUSY") return null;
    throw error;
  }
}
