import { mkdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Logger } from "pino";
import type { AppSettings } from "../config/server-settings.ts";
import { databaseFileIn } from "../store/database-file.ts";
import { postgresDialect } from "../store/postgres.ts";
import { createBullMqQueue } from "../store/queue/bullmq.ts";
import { createInProcessQueue } from "../store/queue/in-process.ts";
import type { CreateQueue } from "../store/queue/queue.ts";
import { lockFile, openSqlite, sqliteDialect } from "../store/sqlite.ts";
import { openStore, type Store } from "../store/store.ts";

export type Storage = { store: Store; createQueue: CreateQueue; close(): Promise<void> };

/** Claims the data directory, and opens SQLite in it or else PostgreSQL. Errors name the setting to look at. */
export async function openStorage({ dataDir, databaseUrl }: AppSettings, log: Logger): Promise<Storage> {
  const directory = `PLANFIRST_DATA_DIR (${resolve(dataDir)})`;
  const unusable = `${directory} cannot hold the ${databaseUrl ? "server's files" : "database"}`;

  // Also with PostgreSQL, because clones and workspaces belong to one process.
  const unlock = await mkdir(dataDir, { recursive: true, mode: 0o700 })
    .then(() => lockFile(join(dataDir, "planfirst.lock")))
    .catch(explain(unusable));
  if (!unlock) {
    throw new Error(
      `Another server is using ${directory}. Stop it first; or, to run several, give each a directory of its own and all the same DATABASE_URL.`,
    );
  }

  const store = await (databaseUrl
    ? openPostgres(databaseUrl).catch(explain("DATABASE_URL cannot be used"))
    : openFile(databaseFileIn(dataDir)).catch(explain(unusable)));
  const onError = (err: unknown): void => log.warn({ err }, "The queue cannot use the database; it keeps trying");
  const createQueue: CreateQueue = databaseUrl
    ? (lane) => createBullMqQueue(lane, databaseUrl, onError)
    : createInProcessQueue;
  return { store, createQueue, close: () => store.close().finally(unlock) };
}

const openPostgres = async (url: string): Promise<Store> => openStore(postgresDialect(url));
const openFile = async (file: string): Promise<Store> => openStore(sqliteDialect(openSqlite(file)));

function explain(problem: string): (error: Error) => never {
  return (error) => {
    throw new Error(`${problem}: ${error.message}`);
  };
}
