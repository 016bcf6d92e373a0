import type { Kysely } from "kysely";
import type { TranscriptEntry } from "../agent/transcript.ts";
import { issueKey } from "../run/issue.ts";
import type { Order } from "../run/job.ts";
import { noUsage } from "../run/usage.ts";
import { formats } from "./formats.ts";
import type { StoreClock, Tables } from "./tables.ts";

/**
 * Every start of a job, and its transcript. There is no fence: what happened has happened, even in a start that was
 * taken over. Each write can be repeated.
 */
export class HistoryStore {
  readonly #db: Kysely<Tables>;
  readonly #clock: StoreClock;

  constructor(db: Kysely<Tables>, clock: StoreClock) {
    this.#db = db;
    this.#clock = clock;
  }

  async begin(id: string, { issue, run, job }: Order, title: string): Promise<void> {
    const about = { issue_key: issueKey(issue), run, job_key: job.key, kind: job.kind, title };
    await this.#db
      .insertInto("starts")
      .values({ id, ...about, began_at: this.#clock.now(), ...noUsage })
      .onConflict((conflict) => conflict.column("id").doNothing())
      .execute();
  }

  async end(id: string, outcome: string): Promise<void> {
    const ending = { ended_at: this.#clock.now(), outcome: formats.outcome.write(outcome) };
    await this.#db.updateTable("starts").set(ending).where("id", "=", id).execute();
  }

  /** `from` is the number of entries before these. */
  async transcribe(id: string, from: number, entries: TranscriptEntry[]): Promise<void> {
    await this.#db
      .insertInto("transcripts")
      .values({ start_id: id, position: from, at: this.#clock.now(), entries: formats.entries.write(entries) })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }

  async countStarts({ issue, run }: Order): Promise<number> {
    const { count } = await this.#db
      .selectFrom("starts")
      .select(({ fn }) => fn.countAll<number>().as("count"))
      .where("issue_key", "=", issueKey(issue))
      .where("run", "=", run)
      .executeTakeFirstOrThrow();
    return count;
  }
}
