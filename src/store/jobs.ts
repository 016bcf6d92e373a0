import type { Kysely } from "kysely";
import { type IssueKey, issueKey } from "../core/issue.ts";
import type { JobKey, Order } from "../core/job.ts";
import type { Outcome, Result } from "../core/result.ts";
import { noUsage, type Usage } from "../core/usage.ts";
import type { Tables } from "./tables.ts";

/** The jobs that are wanted, and all that jobs produce and spend. */
export class JobStore {
  readonly #db: Kysely<Tables>;

  constructor(db: Kysely<Tables>) {
    this.#db = db;
  }

  /**
   * Makes these the issue's only jobs, and returns the keys of those that are wanted no longer.
   * `decidedOn` says how many results the decision saw: a job that has finished since is not ordered again.
   */
  async want(key: IssueKey, orders: Order[], decidedOn: { run: number; results: number }): Promise<JobKey[]> {
    return this.#db.transaction().execute(async (tx) => {
      const since = (await readResults(tx, key, decidedOn.run)).slice(decidedOn.results);
      const finished = since.filter(({ kind }) => kind !== "committed").map((result) => result.key);
      const wanted = orders.filter(({ job }) => !finished.includes(job.key));

      const stored = await tx.selectFrom("jobs").select("key").where("issue_key", "=", key).execute();
      const dropped = stored.map((row) => row.key).filter((old) => !wanted.some(({ job }) => job.key === old));
      if (dropped.length > 0) await tx.deleteFrom("jobs").where("key", "in", dropped).execute();

      for (const order of wanted) {
        const job_order = JSON.stringify(order);
        await tx
          .insertInto("jobs")
          .values({ key: order.job.key, issue_key: key, starts: 0, job_order })
          .onConflict((conflict) => conflict.column("key").doUpdateSet({ job_order }))
          .execute();
      }
      return dropped;
    });
  }

  /** Counts the start before any work is done, so that a job that kills the process cannot do so for ever. */
  async start(key: JobKey): Promise<{ order: Order; starts: number } | null> {
    const row = await this.#db
      .updateTable("jobs")
      .set((column) => ({ starts: column("starts", "+", 1) }))
      .where("key", "=", key)
      .returning(["job_order", "starts"])
      .executeTakeFirst();
    return row ? { order: JSON.parse(row.job_order), starts: row.starts } : null;
  }

  async isWanted(key: JobKey): Promise<boolean> {
    return (await this.#db.selectFrom("jobs").select("key").where("key", "=", key).executeTakeFirst()) !== undefined;
  }

  /** Appends a result. Any but `committed` ends its job. */
  async record({ issue, run, job }: Order, outcome: Outcome): Promise<void> {
    const result: Result = { key: job.key, ...outcome };
    await this.#db.transaction().execute(async (tx) => {
      await tx
        .insertInto("results")
        .values({ issue_key: issueKey(issue), run, result: JSON.stringify(result) })
        .execute();
      await tx.updateTable("issues").set({ settled: 0 }).where("key", "=", issueKey(issue)).execute();
      if (outcome.kind !== "committed") await tx.deleteFrom("jobs").where("key", "=", job.key).execute();
    });
  }

  results(key: IssueKey, run: number): Promise<Result[]> {
    return readResults(this.#db, key, run);
  }

  usage({ issue, run }: Order): Promise<Usage> {
    return readUsage(this.#db, issueKey(issue), run);
  }

  async spend({ issue, run }: Order, usage: Usage): Promise<void> {
    await this.#db
      .insertInto("spending")
      .values({ issue_key: issueKey(issue), run, ...usage })
      .onConflict((conflict) =>
        conflict.columns(["issue_key", "run"]).doUpdateSet((column) => ({
          input: column("spending.input", "+", usage.input),
          cached: column("spending.cached", "+", usage.cached),
          output: column("spending.output", "+", usage.output),
        })),
      )
      .execute();
  }

  /** A job that starts again replaces the patch that it never reported. */
  async savePatch(id: string, patch: Buffer): Promise<void> {
    const base64 = patch.toString("base64");
    await this.#db
      .insertInto("patches")
      .values({ id, base64 })
      .onConflict((conflict) => conflict.column("id").doUpdateSet({ base64 }))
      .execute();
  }

  async loadPatch(id: string): Promise<Buffer> {
    const row = await this.#db.selectFrom("patches").select("base64").where("id", "=", id).executeTakeFirstOrThrow();
    return Buffer.from(row.base64, "base64");
  }
}

export async function readResults(db: Kysely<Tables>, key: IssueKey, run: number): Promise<Result[]> {
  const rows = await db
    .selectFrom("results")
    .select("result")
    .where("issue_key", "=", key)
    .where("run", "=", run)
    .orderBy("position")
    .execute();
  return rows.map(({ result }) => JSON.parse(result));
}

export async function readUsage(db: Kysely<Tables>, key: IssueKey, run: number): Promise<Usage> {
  const row = await db
    .selectFrom("spending")
    .select(["input", "cached", "output"])
    .where("issue_key", "=", key)
    .where("run", "=", run)
    .executeTakeFirst();
  return row ?? noUsage;
}
