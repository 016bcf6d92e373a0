import type { RawBuilder } from "kysely";
import type { TranscriptEntry } from "../agent/transcript.ts";
import { type IssueKey, issueKey } from "../run/issue.ts";
import type { Order } from "../run/job.ts";
import { addUsage, type BilledUsage, type JobUsage, noUsage, type RunUsage, type Usage } from "../run/usage.ts";
import { formats } from "./formats.ts";
import { insertIfNew, plus, select, update, upsert } from "./rows.ts";
import { type Db, StorePart, type Tables } from "./tables.ts";

/**
 * Every start of a job, and its transcript. Not fenced, since a start that was taken over belongs in the history too.
 * Each write can be repeated.
 */
export class HistoryStore extends StorePart {
  async begin(id: string, { issue, run, job }: Order, title: string): Promise<void> {
    const about = { issue_key: issueKey(issue), run, job_key: job.key, kind: job.kind, title };
    await insertIfNew(this.db, "starts", { id, ...about, began_at: this.clock.now(), ...noUsage, dollars: 0 });
  }

  async end(id: string, outcome: string): Promise<void> {
    await update(this.db, "starts", { id }, { ended_at: this.clock.now(), outcome: formats.outcome.write(outcome) });
  }

  /** `from` is the number of entries before these. */
  async transcribe(id: string, from: number, entries: TranscriptEntry[]): Promise<void> {
    const row = { start_id: id, position: from, at: this.clock.now(), entries: formats.entries.write(entries) };
    await insertIfNew(this.db, "transcripts", row);
  }

  async countStarts(key: IssueKey, run: number): Promise<number> {
    return (await select(this.db, "starts", { issue_key: key, run }).clearSelect().select("id").execute()).length;
  }
}

/** Tokens, by start, by run and by day. Not fenced, since the tokens of a start that was taken over are paid for too. */
export class SpendingStore extends StorePart {
  async add({ issue, run }: Order, startId: string, usage: BilledUsage): Promise<void> {
    const { input, cached, output, discount = 0, dollars = null } = usage;
    const addedTo = (table: "starts" | "spending"): Record<keyof Usage, RawBuilder<number>> => ({
      input: plus(`${table}.input`, input),
      cached: plus(`${table}.cached`, cached),
      output: plus(`${table}.output`, output),
      dollars: plus(`${table}.dollars`, dollars),
    });
    const ofRun = { issue_key: issueKey(issue), run, input, cached, output, discount, dollars };
    const ofDay = { day: dayOf(this.clock.now()), tokens: input + output - discount };
    await this.db.transaction().execute(async (tx) => {
      await update(tx, "starts", { id: startId }, addedTo("starts"));
      await upsert(tx, "spending", ["issue_key", "run"], ofRun, {
        ...addedTo("spending"),
        discount: plus("spending.discount", discount),
      });
      await upsert(tx, "daily_spending", ["day"], ofDay, { tokens: plus("daily_spending.tokens", ofDay.tokens) });
    });
  }

  /** Input and output, as billed. */
  async ofRun({ issue, run }: Order): Promise<number> {
    const row = await select(this.db, "spending", { issue_key: issueKey(issue), run }).executeTakeFirst();
    return row ? row.input + row.output - row.discount : 0;
  }

  /** Of the starts whose price is known. */
  async dollarsOfRun({ issue, run }: Order): Promise<number> {
    const starts = await select(this.db, "starts", { issue_key: issueKey(issue), run }).execute();
    return starts.reduce((sum, { dollars }) => sum + (dollars ?? 0), 0);
  }

  /** Input and output, as billed, of all runs since 00:00 UTC. */
  async today(): Promise<number> {
    return (await select(this.db, "daily_spending", { day: dayOf(this.clock.now()) }).executeTakeFirst())?.tokens ?? 0;
  }
}

function dayOf(instant: number): string {
  return new Date(instant).toISOString().slice(0, 10);
}

export async function readUsage(db: Db, key: IssueKey, run: number): Promise<RunUsage> {
  const starts = await select(db, "starts", { issue_key: key, run }).orderBy("position").execute();
  const byJob = new Map<string, JobUsage>();
  for (const { job_key, title, ...usage } of starts.filter(({ input, output }) => input + output > 0)) {
    byJob.set(job_key, { key: job_key, title, ...addUsage(byJob.get(job_key) ?? noUsage, usageIn(usage)) });
  }
  const total = await select(db, "spending", { issue_key: key, run }).executeTakeFirst();
  return { ...(total ? usageIn(total) : noUsage), byJob: [...byJob.values()] };
}

export function usageIn({ input, cached, output, dollars }: Pick<Tables["spending"], keyof Usage>): Usage {
  return { input, cached, output, ...(dollars !== null && input + output > 0 && { dollars }) };
}
