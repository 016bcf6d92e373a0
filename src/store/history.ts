import type { Kysely } from "kysely";
import type { TranscriptEntry } from "../agent/transcript.ts";
import { type IssueKey, issueKey } from "../run/issue.ts";
import type { Order } from "../run/job.ts";
import { addUsage, type JobUsage, noUsage, type RunUsage, type Usage } from "../run/usage.ts";
import { formats } from "./formats.ts";
import { StorePart, type Tables } from "./tables.ts";

/**
 * Every start of a job, and its transcript. Not fenced, since a start that was taken over belongs in the history too.
 * Each write can be repeated.
 */
export class HistoryStore extends StorePart {
  async begin(id: string, { issue, run, job }: Order, title: string): Promise<void> {
    const about = { issue_key: issueKey(issue), run, job_key: job.key, kind: job.kind, title };
    await this.db
      .insertInto("starts")
      .values({ id, ...about, began_at: this.clock.now(), ...noUsage })
      .onConflict((conflict) => conflict.column("id").doNothing())
      .execute();
  }

  async end(id: string, outcome: string): Promise<void> {
    const ending = { ended_at: this.clock.now(), outcome: formats.outcome.write(outcome) };
    await this.db.updateTable("starts").set(ending).where("id", "=", id).execute();
  }

  /** `from` is the number of entries before these. */
  async transcribe(id: string, from: number, entries: TranscriptEntry[]): Promise<void> {
    await this.db
      .insertInto("transcripts")
      .values({ start_id: id, position: from, at: this.clock.now(), entries: formats.entries.write(entries) })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }

  async countStarts({ issue, run }: Order): Promise<number> {
    const { count } = await this.db
      .selectFrom("starts")
      .select(({ fn }) => fn.countAll<number>().as("count"))
      .where("issue_key", "=", issueKey(issue))
      .where("run", "=", run)
      .executeTakeFirstOrThrow();
    return count;
  }
}

/** Tokens, by start, by run and by day. Not fenced, since the tokens of a start that was taken over are paid for too. */
export class SpendingStore extends StorePart {
  async add({ issue, run }: Order, startId: string, { input, cached, output }: Usage): Promise<void> {
    await this.db.transaction().execute(async (tx) => {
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
        .values({ day: dayOf(this.clock.now()), tokens })
        .onConflict((conflict) =>
          conflict.column("day").doUpdateSet((column) => ({ tokens: column("daily_spending.tokens", "+", tokens) })),
        )
        .execute();
    });
  }

  ofRun({ issue, run }: Order): Promise<Usage> {
    return readTotal(this.db, issueKey(issue), run);
  }

  /** Input and output of all runs since 00:00 UTC. */
  async today(): Promise<number> {
    const query = this.db.selectFrom("daily_spending").select("tokens").where("day", "=", dayOf(this.clock.now()));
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
