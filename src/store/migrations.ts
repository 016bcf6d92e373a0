import { type Migration, PostgresAdapter, sql } from "kysely";
import type { Db } from "./tables.ts";

/** Applied in the order of their names. What a released one creates is never changed: add another. */
export const migrations: Record<string, Migration> = {
  "001-issues-runs-and-jobs": inSql(`
    create table "issues" ("key" text not null primary key, "ref" text not null, "inbox" text not null,
      "settled" integer not null, "due_at" bigint not null, "wakes" bigint not null, "failures" integer not null,
      "holder" text, "open_heads" text not null);
    create index "issues_due" on "issues" ("settled", "due_at");

    create table "deliveries" ("position" COUNTER, "id" text not null, "issue_key" text not null,
      "event" text not null, "handled" integer not null, "received_at" bigint not null,
      constraint "deliveries_once" unique ("id", "issue_key"));
    create index "deliveries_due" on "deliveries" ("handled", "issue_key");

    create table "runs" ("issue_key" text not null, "number" integer not null, "repository_id" bigint not null,
      "pull" integer, "live" integer not null, "intent" text not null,
      constraint "runs_key" primary key ("issue_key", "number"));
    create index "runs_by_pull" on "runs" ("repository_id", "pull");
    create index "runs_live" on "runs" ("live", "repository_id");

    create table "effects" ("issue_key" text not null, "key" text not null, "refusal" text not null,
      constraint "effects_key" primary key ("issue_key", "key"));

    create table "jobs" ("key" text not null primary key, "issue_key" text not null, "starts" integer not null,
      "due_at" bigint not null, "holder" text, "job_order" text not null);
    create index "jobs_by_issue" on "jobs" ("issue_key");

    create table "results" ("position" COUNTER, "issue_key" text not null, "run" integer not null,
      "result" text not null);
    create index "results_by_run" on "results" ("issue_key", "run");

    create table "spending" ("issue_key" text not null, "run" integer not null, "input" bigint not null,
      "cached" bigint not null, "output" bigint not null,
      constraint "spending_key" primary key ("issue_key", "run"));

    create table "patches" ("id" text not null primary key, "issue_key" text not null, "run" integer not null,
      "base64" text not null);

    create table "daily_spending" ("day" text not null primary key, "tokens" bigint not null);

    create table "timers" ("name" text not null primary key, "at" double precision not null);`),

  "002-starts-and-transcripts": inSql(`
    create table "starts" ("position" COUNTER, "id" text not null unique, "issue_key" text not null,
      "run" integer not null, "job_key" text not null, "kind" text not null, "title" text not null,
      "began_at" bigint not null, "ended_at" bigint, "outcome" text, "input" bigint not null, "cached" bigint not null,
      "output" bigint not null);
    create index "starts_by_run" on "starts" ("issue_key", "run");

    create table "transcripts" ("start_id" text not null, "position" integer not null, "at" bigint not null,
      "entries" text not null,
      constraint "transcripts_key" primary key ("start_id", "position"));
    create index "transcripts_by_age" on "transcripts" ("at");`),

  "003-status": inSql(`alter table "runs" add column "status" text`),

  "004-checkpoints": inSql(`
    create table "checkpoints" ("job_key" text not null primary key, "issue_key" text not null,
      "run" integer not null, "checkpoint" text not null);
    alter table "jobs" add column "delay" text;
    alter table "spending" add column "discount" bigint not null default 0;`),

  "005-cost-progress-and-pages": inSql(`
    alter table "starts" add column "dollars" double precision;
    alter table "spending" add column "dollars" double precision;
    alter table "jobs" add column "progress" text;

    create table "plan_versions" ("position" COUNTER, "issue_key" text not null, "run" integer not null,
      "blob" text not null, "version" text not null);
    create index "plan_versions_by_run" on "plan_versions" ("issue_key", "run");

    create table "overviews" ("issue_key" text not null, "run" integer not null, "repository_id" bigint not null,
      "repository" text not null, "issue" integer not null, "pull" integer, "title" text not null,
      "headline" text not null, "search" text not null, "state" text not null, "urgency" integer not null,
      "started_at" bigint not null, "approved" integer not null, "merged" integer not null, "closed" integer not null,
      "tasks" integer not null, "first_attempts" integer not null, "job_ms" bigint not null, "tokens" bigint not null,
      "dollars" double precision,
      constraint "overviews_key" primary key ("issue_key", "run"));
    create index "overviews_in_order" on "overviews" ("urgency", "started_at", "repository_id");
    create index "overviews_by_name" on "overviews" ("issue", "run");
    create index "overviews_totals" on "overviews" ("started_at", "repository_id", "approved", "merged", "closed",
      "tasks", "first_attempts", "job_ms", "tokens", "dollars");`),
};

/** `COUNTER` stands for a key that counts up, which is the one thing that the two databases spell differently. */
function inSql(script: string): Migration {
  return {
    async up(db) {
      const isPostgres = db.getExecutor().adapter instanceof PostgresAdapter;
      const counter = isPostgres ? "bigserial not null primary key" : "integer primary key autoincrement";
      // Without the layout, since SQLite keeps the text of each statement.
      const statements = script.replaceAll("COUNTER", counter).replace(/\s+/g, " ").split(";");
      for (const statement of statements.filter(Boolean)) await sql.raw(statement.trim()).execute(db);
    },
  };
}

export type MigrationState = { kind: "empty" } | { kind: "newer" } | { kind: "ready"; pending: number };

/** Which migrations a database has had. It writes nothing. */
export async function migrationState(db: Db): Promise<MigrationState> {
  const tables = await db.introspection.getTables({ withInternalKyselyTables: true });
  if (!tables.some(({ name }) => name === "kysely_migration")) return { kind: "empty" };
  const { rows: applied } = await sql<{ name: string }>`select name from kysely_migration`.execute(db);
  if (applied.length === 0) return { kind: "empty" };
  if (applied.some(({ name }) => !(name in migrations))) return { kind: "newer" };
  return { kind: "ready", pending: Object.keys(migrations).length - applied.length };
}
