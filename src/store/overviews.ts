import { type Selectable, type SelectQueryBuilder, sql } from "kysely";
import type { IssueKey } from "../run/issue.ts";
import { type Overview, overviewOf } from "../run/overview.ts";
import { readEach } from "./errors.ts";
import { formats } from "./formats.ts";
import { readUsage } from "./history.ts";
import { insertIfNew, select } from "./rows.ts";
import { type Db, StorePart, type Tables } from "./tables.ts";

/** Which runs to look at. `repositories` are ids, and null means all. */
export type RunFilter = { repositories: number[] | null; text?: string; urgency?: number };

export type ListedRun = Overview & { issueKey: IssueKey; jobMs: number };

/** `unpriced` counts the runs whose cost is not part of `dollars`. */
export type Totals = Record<
  "runs" | "approved" | "merged" | "closed" | "tasks" | "firstAttempts" | "jobMs" | "tokens" | "dollars" | "unpriced",
  number
>;

/** The list of runs. Each pass keeps its own run's line up to date. */
export class OverviewStore extends StorePart {
  async list(filter: RunFilter, offset: number, limit: number): Promise<ListedRun[]> {
    const ordered = this.#matching(filter).selectAll().orderBy("urgency", "desc").orderBy("started_at", "desc");
    return (await ordered.limit(limit).offset(offset).execute()).map(fromRow);
  }

  /** Of the runs that began at `since` or later. */
  totals(filter: RunFilter, since: number): Promise<Totals> {
    const sum = (column: keyof Tables["overviews"]) =>
      sql<number>`cast(coalesce(sum(${sql.ref(column)}), 0) as double precision)`;
    return this.#matching(filter)
      .where("started_at", ">=", since)
      .select([
        sql<number>`count(*)`.as("runs"),
        sum("approved").as("approved"),
        sum("merged").as("merged"),
        sum("closed").as("closed"),
        sum("tasks").as("tasks"),
        sum("first_attempts").as("firstAttempts"),
        sum("job_ms").as("jobMs"),
        sum("tokens").as("tokens"),
        sum("dollars").as("dollars"),
        sql<number>`count(*) filter (where dollars is null and tokens > 0)`.as("unpriced"),
      ])
      .executeTakeFirstOrThrow();
  }

  /** The newest, if a deleted repository had the same name. */
  async find(
    repositories: RunFilter["repositories"],
    { repository, issue, run }: Pick<Overview, "repository" | "issue" | "run">,
  ): Promise<ListedRun | null> {
    const row = await this.#matching({ repositories })
      .selectAll()
      .where("issue", "=", issue)
      .where("run", "=", run)
      .where(sql`lower(repository)`, "=", repository.toLowerCase())
      .orderBy("started_at", "desc")
      .executeTakeFirst();
    return row ? fromRow(row) : null;
  }

  /** Lists the runs that an earlier release stored. */
  async fillIn(): Promise<void> {
    const missing = await this.db
      .selectFrom("runs")
      .innerJoin("issues", "issues.key", "runs.issue_key")
      .leftJoin("overviews", (join) => join.onRef("overviews.issue_key", "=", "key").onRef("run", "=", "number"))
      .where("overviews.issue_key", "is", null)
      .select(["key", "ref", "number"])
      .execute();
    await readEach(missing, async ({ key, ref, number }) => {
      const stored = await select(this.db, "runs", { issue_key: key, number }).executeTakeFirstOrThrow();
      const name = `${key}/${number}`;
      const run = {
        number,
        intent: formats.intent.read(stored.intent, name),
        usage: await readUsage(this.db, key, number),
      };
      const status = stored.status === null ? null : formats.status.read(stored.status, name);
      const overview = overviewOf(formats.ref.read(ref, key), run, status);
      await insertIfNew(this.db, "overviews", await toRow(this.db, key, overview));
    });
  }

  #matching({ repositories, text = "", urgency }: RunFilter): SelectQueryBuilder<Tables, "overviews", object> {
    let query = this.db.selectFrom("overviews");
    if (repositories) query = query.where("repository_id", "in", [-1, ...repositories]);
    if (urgency !== undefined) query = query.where("urgency", "=", urgency);
    for (const word of text.toLowerCase().match(/[^\s\0]+/g) ?? []) {
      query = query.where(sql<boolean>`search like ${`%${word.replace(/[!%_]/g, "!$&")}%`} escape '!'`);
    }
    return query;
  }
}

export async function toRow(db: Db, key: IssueKey, overview: Overview): Promise<Tables["overviews"]> {
  const { repositoryId, startedAt, firstAttempts, approved, merged, closed, ...same } = overview;
  const { repository, issue, pull, title, run } = same;
  const { ms } = await db
    .selectFrom("starts")
    .select(sql<number>`cast(coalesce(sum(ended_at - began_at), 0) as bigint)`.as("ms"))
    .where("issue_key", "=", key)
    .where("run", "=", run)
    .executeTakeFirstOrThrow();
  return {
    ...same,
    issue_key: key,
    repository_id: repositoryId,
    search: `${repository}#${issue} #${pull ?? ""} ${title}`.toLowerCase(),
    started_at: startedAt,
    approved: Number(approved),
    merged: Number(merged),
    closed: Number(closed),
    first_attempts: firstAttempts,
    job_ms: ms,
  };
}

function fromRow(row: Selectable<Tables["overviews"]>): ListedRun {
  const { issue_key, repository_id, search: _, started_at, first_attempts, job_ms, ...same } = row;
  return {
    ...same,
    issueKey: issue_key,
    repositoryId: repository_id,
    startedAt: started_at,
    approved: row.approved === 1,
    merged: row.merged === 1,
    closed: row.closed === 1,
    firstAttempts: first_attempts,
    jobMs: job_ms,
  };
}
