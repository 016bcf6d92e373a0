import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Dialect } from "kysely";
import { afterAll, beforeAll, beforeEach, describe, onTestFinished } from "vitest";
import { defaultSettings } from "../../src/config/repository-settings.ts";
import { issueKey } from "../../src/run/issue.ts";
import { postgresDialect } from "../../src/store/postgres.ts";
import { openSqlite, sqliteDialect } from "../../src/store/sqlite.ts";
import { openStore, type Store } from "../../src/store/store.ts";
import { postgresMissing, startPostgres } from "../world/postgres.ts";

export const issue = { installationId: 7, repositoryId: 1, owner: "o", repo: "r", number: 1 };
export const key = issueKey(issue);
export const sawNothing = { run: 1, results: 0 };
export const aFault = { kind: "fault", message: "No.", command: null };

export const delivery = (id: string, body = "") => ({
  id,
  event: { kind: "opened", issue: { title: "t", body, author: "a" } },
});

export const order = (job: string, run = 1) => ({
  job: { kind: "catch-up", key: job, baseBranch: "main" },
  issue,
  run,
  branch: null,
  pull: null,
  settings: defaultSettings,
});

/** Begins a pass over the sample issue, and with it takes over from any other. */
export async function aPass(store: Store) {
  await store.deliveries.add(issue, delivery("first"));
  await store.issues.markDue(key);
  return (await store.issues.begin(key)).held;
}

export const aStoreInMemory = () => openStore(sqliteDialect(openSqlite(":memory:")));

/** Gives the tests of this `describe` a cluster, or skips them with the reason. */
export function withPostgres() {
  let postgres = null;
  beforeAll(async () => {
    if (!postgresMissing) postgres = await startPostgres();
  });
  beforeEach(({ skip }) => skip(postgresMissing !== null, postgresMissing));
  afterAll(() => postgres?.close());
  return () => postgres;
}

/** Each test gets an empty database. Each call of `open` connects to it as another process would. */
export function onBothStores(define: (open: () => Promise<Store>, dialect: () => Dialect) => void) {
  const suite = (createDatabase) => {
    let dialect = null;
    beforeEach(async () => {
      dialect = await createDatabase();
    });
    define(
      async () => {
        const store = await openStore(dialect());
        onTestFinished(store.close);
        return store;
      },
      () => dialect(),
    );
  };

  describe("on SQLite", () =>
    suite(async () => {
      const directory = await mkdtemp(join(tmpdir(), "planfirst-store-"));
      onTestFinished(() => rm(directory, { recursive: true }));
      return () => sqliteDialect(openSqlite(join(directory, "test.db")));
    }));

  describe("on PostgreSQL", () => {
    const postgres = withPostgres();
    suite(async () => {
      const url = await postgres().createDatabase();
      return () => postgresDialect(url);
    });
  });
}
