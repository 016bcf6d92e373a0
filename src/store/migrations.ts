import {
  type ColumnDefinitionBuilder,
  type CreateTableBuilder,
  type Kysely,
  type Migration,
  PostgresAdapter,
} from "kysely";

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();
const primary = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull().primaryKey();

/** A key that counts up, which is the one thing that the two databases spell differently. */
function withPosition(db: Kysely<unknown>, table: string): CreateTableBuilder<string, "position"> {
  const created = db.schema.createTable(table);
  return db.getExecutor().adapter instanceof PostgresAdapter
    ? created.addColumn("position", "bigserial", primary)
    : created.addColumn("position", "integer", (column) => column.primaryKey().autoIncrement());
}

/** Applied in the order of their names. One that was released is never edited: add another. */
export const migrations: Record<string, Migration> = {
  "001-issues-runs-and-jobs": {
    async up(db: Kysely<unknown>): Promise<void> {
      const { schema } = db;
      await schema
        .createTable("issues")
        .addColumn("key", "text", primary)
        .addColumn("ref", "text", required)
        .addColumn("inbox", "text", required)
        .addColumn("settled", "integer", required)
        .addColumn("due_at", "bigint", required)
        .addColumn("wakes", "bigint", required)
        .addColumn("failures", "integer", required)
        .addColumn("holder", "text")
        .addColumn("open_heads", "text", required)
        .execute();
      await schema.createIndex("issues_due").on("issues").columns(["settled", "due_at"]).execute();

      await withPosition(db, "deliveries")
        .addColumn("id", "text", required)
        .addColumn("issue_key", "text", required)
        .addColumn("event", "text", required)
        .addColumn("handled", "integer", required)
        .addColumn("received_at", "bigint", required)
        .addUniqueConstraint("deliveries_once", ["id", "issue_key"])
        .execute();
      await schema.createIndex("deliveries_due").on("deliveries").columns(["handled", "issue_key"]).execute();

      await schema
        .createTable("runs")
        .addColumn("issue_key", "text", required)
        .addColumn("number", "integer", required)
        .addColumn("repository_id", "bigint", required)
        .addColumn("pull", "integer")
        .addColumn("live", "integer", required)
        .addColumn("intent", "text", required)
        .addPrimaryKeyConstraint("runs_key", ["issue_key", "number"])
        .execute();
      await schema.createIndex("runs_by_pull").on("runs").columns(["repository_id", "pull"]).execute();
      await schema.createIndex("runs_live").on("runs").columns(["live", "repository_id"]).execute();

      await schema
        .createTable("effects")
        .addColumn("issue_key", "text", required)
        .addColumn("key", "text", required)
        .addColumn("refusal", "text", required)
        .addPrimaryKeyConstraint("effects_key", ["issue_key", "key"])
        .execute();

      await schema
        .createTable("jobs")
        .addColumn("key", "text", primary)
        .addColumn("issue_key", "text", required)
        .addColumn("starts", "integer", required)
        .addColumn("due_at", "bigint", required)
        .addColumn("holder", "text")
        .addColumn("job_order", "text", required)
        .execute();
      await schema.createIndex("jobs_by_issue").on("jobs").column("issue_key").execute();

      await withPosition(db, "results")
        .addColumn("issue_key", "text", required)
        .addColumn("run", "integer", required)
        .addColumn("result", "text", required)
        .execute();
      await schema.createIndex("results_by_run").on("results").columns(["issue_key", "run"]).execute();

      await schema
        .createTable("spending")
        .addColumn("issue_key", "text", required)
        .addColumn("run", "integer", required)
        .addColumn("input", "bigint", required)
        .addColumn("cached", "bigint", required)
        .addColumn("output", "bigint", required)
        .addPrimaryKeyConstraint("spending_key", ["issue_key", "run"])
        .execute();

      await schema
        .createTable("patches")
        .addColumn("id", "text", primary)
        .addColumn("issue_key", "text", required)
        .addColumn("run", "integer", required)
        .addColumn("base64", "text", required)
        .execute();

      await schema
        .createTable("daily_spending")
        .addColumn("day", "text", primary)
        .addColumn("tokens", "bigint", required)
        .execute();

      await schema
        .createTable("timers")
        .addColumn("name", "text", primary)
        .addColumn("at", "double precision", required)
        .execute();
    },
  },

  "002-starts-and-transcripts": {
    async up(db: Kysely<unknown>): Promise<void> {
      const { schema } = db;
      await withPosition(db, "starts")
        .addColumn("id", "text", (column) => column.notNull().unique())
        .addColumn("issue_key", "text", required)
        .addColumn("run", "integer", required)
        .addColumn("job_key", "text", required)
        .addColumn("kind", "text", required)
        .addColumn("title", "text", required)
        .addColumn("began_at", "bigint", required)
        .addColumn("ended_at", "bigint")
        .addColumn("outcome", "text")
        .addColumn("input", "bigint", required)
        .addColumn("cached", "bigint", required)
        .addColumn("output", "bigint", required)
        .execute();
      await schema.createIndex("starts_by_run").on("starts").columns(["issue_key", "run"]).execute();

      await schema
        .createTable("transcripts")
        .addColumn("start_id", "text", required)
        .addColumn("position", "integer", required)
        .addColumn("at", "bigint", required)
        .addColumn("entries", "text", required)
        .addPrimaryKeyConstraint("transcripts_key", ["start_id", "position"])
        .execute();
      await schema.createIndex("transcripts_by_age").on("transcripts").column("at").execute();
    },
  },
  "003-status": {
    up: (db: Kysely<unknown>) => db.schema.alterTable("runs").addColumn("status", "text").execute(),
  },
};

export type MigrationState = { kind: "empty" | "newer" } | { kind: "ready"; pending: number };

/** From the names of the migrations that a database has had. */
export function migrationState(applied: string[]): MigrationState {
  if (applied.length === 0) return { kind: "empty" };
  if (applied.some((name) => !(name in migrations))) return { kind: "newer" };
  return { kind: "ready", pending: Object.keys(migrations).length - applied.length };
}
