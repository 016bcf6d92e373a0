import Database from "libsql";
import { sqliteCode } from "./sqlite.ts";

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
