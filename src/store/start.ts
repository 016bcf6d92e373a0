import type { Kysely } from "kysely";
import { issueKey } from "../run/issue.ts";
import type { Order } from "../run/job.ts";
import type { Committed, Outcome } from "../run/result.ts";
import { markDue, withIssueLocked } from "./due.ts";
import { FencedOff } from "./errors.ts";
import { appendResult, readResults } from "./results.ts";
import type { StoreClock, Tables } from "./tables.ts";

/** One start of a job, and its right to store things, which lasts until the job is dropped or started again. */
export class JobStart {
  readonly order: Order;
  /** From 1. */
  readonly number: number;
  readonly #db: Kysely<Tables>;
  readonly #clock: StoreClock;
  readonly #holder: string;

  constructor(db: Kysely<Tables>, clock: StoreClock, order: Order, number: number, holder: string) {
    this.#db = db;
    this.#clock = clock;
    this.order = order;
    this.number = number;
    this.#holder = holder;
  }

  isHeld(): Promise<boolean> {
    return this.#isHeld(this.#db);
  }

  check(): Promise<void> {
    return this.#check(this.#db);
  }

  /** A job that starts again replaces the patch that it never reported. */
  savePatch(id: string, patch: Buffer): Promise<void> {
    const base64 = patch.toString("base64");
    return this.#locked(async (tx) => {
      await this.#check(tx);
      await tx
        .insertInto("patches")
        .values({ id, issue_key: issueKey(this.order.issue), run: this.order.run, base64 })
        .onConflict((conflict) => conflict.column("id").doUpdateSet({ base64 }))
        .execute();
    });
  }

  noteCommit(committed: Committed): Promise<void> {
    return this.#locked(async (tx) => {
      await this.#check(tx);
      if (!(await this.#isRecorded(tx, committed))) await appendResult(tx, this.order, committed);
    });
  }

  /**
   * Ends the job with its result, and makes the issue due. Without the right to that, only a move of the branch is
   * recorded: it has happened, and must be known as the app's own.
   */
  finish(outcome: Outcome): Promise<void> {
    return this.#locked(async (tx) => {
      const held = await this.#isHeld(tx);
      if (held || (movedBranch(outcome) && !(await this.#isRecorded(tx, outcome)))) {
        await appendResult(tx, this.order, outcome);
      }
      if (held) await tx.deleteFrom("jobs").where("key", "=", this.order.job.key).execute();
      await markDue(tx, issueKey(this.order.issue), this.#clock.now());
    });
  }

  /** Leaves the job to a later start, and makes the issue due. A start that does not count is given back. */
  release({ retryInMs, counts }: { retryInMs: number; counts: boolean }): Promise<void> {
    return this.#locked(async (tx) => {
      await tx
        .updateTable("jobs")
        .set({ holder: null, due_at: this.#clock.now() + retryInMs, starts: counts ? this.number : this.number - 1 })
        .where("key", "=", this.order.job.key)
        .where("holder", "=", this.#holder)
        .execute();
      await markDue(tx, issueKey(this.order.issue), this.#clock.now());
    });
  }

  #locked(change: (tx: Kysely<Tables>) => Promise<void>): Promise<void> {
    return withIssueLocked(this.#db, issueKey(this.order.issue), async (tx) => {
      // Holds the job's row too, since a start that takes over does not wait for the issue.
      const { key } = this.order.job;
      await tx
        .updateTable("jobs")
        .set((column) => ({ starts: column.ref("starts") }))
        .where("key", "=", key)
        .execute();
      await change(tx);
    });
  }

  async #isHeld(db: Kysely<Tables>): Promise<boolean> {
    const row = await db.selectFrom("jobs").select("holder").where("key", "=", this.order.job.key).executeTakeFirst();
    return row?.holder === this.#holder;
  }

  async #check(db: Kysely<Tables>): Promise<void> {
    if (!(await this.#isHeld(db))) throw new FencedOff(`Job ${this.order.job.key} was dropped or taken over.`);
  }

  async #isRecorded(tx: Kysely<Tables>, { kind, commit }: { kind: string; commit: string | null }): Promise<boolean> {
    const { issue, run, job } = this.order;
    const results = await readResults(tx, issueKey(issue), run);
    return results.some((old) => old.key === job.key && old.kind === kind && "commit" in old && old.commit === commit);
  }
}

function movedBranch(outcome: Outcome): outcome is Extract<Outcome, { kind: "landed" | "caught-up" }> {
  return outcome.kind === "landed" || (outcome.kind === "caught-up" && outcome.commit !== null);
}
