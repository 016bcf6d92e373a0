import type { Kysely } from "kysely";
import { type IssueKey, issueKey } from "../core/issue.ts";
import type { Order } from "../core/job.ts";
import { noUsage, type Usage } from "../core/usage.ts";
import type { Tables } from "./tables.ts";

/** Tokens, by run and by day. There is no fence: what a job spent is spent, even if it was taken over. */
export class SpendingStore {
  readonly #db: Kysely<Tables>;

  constructor(db: Kysely<Tables>) {
    this.#db = db;
  }

  async add({ issue, run }: Order, { input, cached, output }: Usage): Promise<void> {
    await this.#db.transaction().execute(async (tx) => {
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
        .values({ day: today(), tokens })
        .onConflict((conflict) =>
          conflict.column("day").doUpdateSet((column) => ({ tokens: column("daily_spending.tokens", "+", tokens) })),
        )
        .execute();
    });
  }

  ofRun({ issue, run }: Order): Promise<Usage> {
    return readUsage(this.#db, issueKey(issue), run);
  }

  /** Input and output of all runs since 00:00 UTC. */
  async today(): Promise<number> {
    const query = this.#db.selectFrom("daily_spending").select("tokens").where("day", "=", today());
    return (await query.executeTakeFirst())?.tokens ?? 0;
  }
}

function today(): string {
  return new Date().toISOString().slice(0, 10);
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
