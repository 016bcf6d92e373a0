import { mkdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Logger } from "pino";
import type { AppSettings } from "../config/server-settings.ts";
import { createInProcessQueue } from "../store/queue/in-process.ts";
import type { CreateQueue } from "../store/queue/queue.ts";
import { lockFile, openSqlite, sqliteDialect } from "../store/sqlite.ts";
import { databaseFileIn, openStore, type Store } from "../store/store.ts";

type Storage = { store: Store; createQueue: CreateQueue };

/** Claims the data directory, and opens SQLite in it or else PostgreSQL. Errors name the setting to look at. */
export async function openStorage(
  { dataDir, databaseUrl }: AppSettings,
  log: Logger,
): Promise<Storage & Pick<Store, "close">> {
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

  const { store, createQueue } = await (databaseUrl
    ? onPostgres(databaseUrl, log).catch(explain("DATABASE_URL cannot be used"))
    : onSqlite(databaseFileIn(dataDir)).catch(explain(unusable)));
  return { store, createQueue, close: () => store.close().finally(unlock) };
}

async function onSqlite(file: string): Promise<Storage> {
  return { store: await openStore(sqliteDialect(openSqlite(file))), createQueue: createInProcessQueue };
}

/** Imported here, because `pg` and `bullmq` are slow to load and a server on SQLite needs neither. */
async function onPostgres(url: string, log: Logger): Promise<Storage> {
  const { postgresDialect } = await import("../store/postgres.ts");
  const { createBullMqQueue } = await import("../store/queue/bullmq.ts");
  const onError = (err: unknown): void => log.warn({ err }, "The queue cannot use the database; it keeps trying");
  return { store: await openStore(postgresDialect(url)), createQueue: (lane) => createBullMqQueue(lane, url, onError) };
}

function explain(problem: string): (error: Error) => never {
  return (error) => {
    throw new Error(`${problem}: ${error.message}`);
  };
}
