import type { Kysely } from "kysely";
import { type IssueKey, issueKey } from "../run/issue.ts";
import type { Order } from "../run/job.ts";
import { addUsage, type JobUsage, noUsage, type RunUsage, type Usage } from "../run/usage.ts";
import type { StoreClock, Tables } from "./tables.ts";

/** Tokens, by start, by run and by day. There is no fence: what a job spent is spent, even if it was taken over. */
export class SpendingStore {
  readonly #db: Kysely<Tables>;
  readonly #clock: StoreClock;

  constructor(db: Kysely<Tables>, clock: StoreClock) {
    this.#db = db;
    this.#clock = clock;
  }

  async add({ issue, run }: Order, startId: string, { input, cached, output }: Usage): Promise<void> {
    await this.#db.transaction().execute(async (tx) => {
      await tx
        .updateTable("starts")
        .set((column) => ({
          input: column("input", "+", input),
          cached: column("cached", "+", cached),
          output: column("output", "+", output),
        }))
        .where("id", "=", startId)
        .execute();
      await tx
        .insertInto("spending")
        .values({ issue_key: issueKey(issue), run, input, cached, output })
        .onConflict((conflict) =>
          conflict.columns(["issue_key", "run"]).doUpdateSet((column) => ({
            input: column("spending.input", "+", input),
            cached: column("spending.cached", "+", cached),
            output: column("spending.output", "+", output),
          })),
        )
        .execute();
      const tokens = input + output;
      await tx
        .insertInto("daily_spending")
        .values({ day: dayOf(this.#clock.now()), tokens })
        .onConflict((conflict) =>
          conflict.column("day").doUpdateSet((column) => ({ tokens: column("daily_spending.tokens", "+", tokens) })),
        )
        .execute();
    });
  }

  ofRun({ issue, run }: Order): Promise<Usage> {
    return readTotal(this.#db, issueKey(issue), run);
  }

  /** Input and output of all runs since 00:00 UTC. */
  async today(): Promise<number> {
    const query = this.#db.selectFrom("daily_spending").select("tokens").where("day", "=", dayOf(this.#clock.now()));
    return (await query.executeTakeFirst())?.tokens ?? 0;
  }
}

function dayOf(instant: number): string {
  return new Date(instant).toISOString().slice(0, 10);
}

export async function readUsage(db: Kysely<Tables>, key: IssueKey, run: number): Promise<RunUsage> {
  const starts = await db
    .selectFrom("starts")
    .select(["job_key", "title", "input", "cached", "output"])
    .where("issue_key", "=", key)
    .where("run", "=", run)
    .where((start) => start(start("input", "+", start.ref("output")), ">", 0))
    .orderBy("position")
    .execute();
  const byJob = new Map<string, JobUsage>();
  for (const { job_key, title, ...usage } of starts) {
    byJob.set(job_key, { key: job_key, title, ...addUsage(byJob.get(job_key) ?? noUsage, usage) });
  }
  return { ...(await readTotal(db, key, run)), byJob: [...byJob.values()] };
}

async function readTotal(db: Kysely<Tables>, key: IssueKey, run: number): Promise<Usage> {
  const row = await db
    .selectFrom("spending")
    .select(["input", "cached", "output"])
    .where("issue_key", "=", key)
    .where("run", "=", run)
    .executeTakeFirst();
  return row ?? noUsage;
}
