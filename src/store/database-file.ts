import { resolve } from "node:path";

/** Where SQLite keeps the store. */
export function databaseFileIn(dataDir: string): string {
  return resolve(dataDir, "planfirst.db");
}
