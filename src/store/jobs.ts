import { randomUUID } from "node:crypto";
import type { Kysely } from "kysely";
import { type IssueKey, issueKey } from "../run/issue.ts";
import type { Order } from "../run/job.ts";
import type { Committed, JobKey, Outcome, Result } from "../run/result.ts";
import { type BeginResult, markDue, notYet, OVERDUE_BATCH, withIssueLocked } from "./due.ts";
import { FencedOff } from "./errors.ts";
import { formats } from "./formats.ts";
import { appendResult, readResults } from "./results.ts";
import { type StoreClock, StorePart, type Tables } from "./tables.ts";

/** The jobs that are wanted, and what jobs have produced. A job adds to that through its `JobStart`. */
export class JobStore extends StorePart {
  /**
   * Starts the job if it is due, and takes over from any earlier start. The start is counted before any work is done,
   * so that a job that kills the process cannot do so for ever.
   */
  async start(key: JobKey): Promise<BeginResult<JobStart>> {
    const holder = randomUUID();
    const row = await this.db
      .updateTable("jobs")
      .set((column) => ({ holder, starts: column("starts", "+", 1) }))
      .where("key", "=", key)
      .where("due_at", "<=", this.clock.now())
      .returning(["job_order", "starts"])
      .executeTakeFirst();
    if (!row) {
      const waiting = this.db.selectFrom("jobs").select("due_at").where("key", "=", key);
      return notYet(await waiting.executeTakeFirst(), this.clock.now());
    }
    const order = formats.order.read(row.job_order, key);
    return { kind: "begun", held: new JobStart(this.db, this.clock, order, row.starts, holder) };
  }

  /** Those that nobody has started although they have been due for `ms` or longer, oldest first. */
  async overdue(ms: number): Promise<JobKey[]> {
    const rows = await this.db
      .selectFrom("jobs")
      .select("key")
      .where("holder", "is", null)
      .where("due_at", "<=", this.clock.now() - ms)
      .orderBy("due_at")
      .limit(OVERDUE_BATCH)
      .execute();
    return rows.map(({ key }) => key);
  }

  results(key: IssueKey, run: number): Promise<Result[]> {
    return readResults(this.db, key, run);
  }

  async loadPatch(id: string): Promise<Buffer> {
    const row = await this.db.selectFrom("patches").select("base64").where("id", "=", id).executeTakeFirstOrThrow();
    return Buffer.from(row.base64, "base64");
  }
}

/** How many results a decision saw. A job that has finished since is not ordered again. */
export type DecidedOn = { run: number; results: number };

/** The caller must hold the issue's lock. Returns the keys of the jobs that it dropped. */
export async function replaceJobs(
  tx: Kysely<Tables>,
  key: IssueKey,
  orders: Order[],
  decidedOn: DecidedOn,
  now: number,
): Promise<JobKey[]> {
  const since = (await readResults(tx, key, decidedOn.run)).slice(decidedOn.results);
  const finished = since.filter(({ kind }) => kind !== "committed").map((result) => result.key);
  const wanted = orders.filter(({ job }) => !finished.includes(job.key));

  const stored = await tx.selectFrom("jobs").select("key").where("issue_key", "=", key).execute();
  const dropped = stored.map((row) => row.key).filter((old) => !wanted.some(({ job }) => job.key === old));
  if (dropped.length > 0) await tx.deleteFrom("jobs").where("key", "in", dropped).execute();

  for (const order of wanted) {
    const job_order = formats.order.write(order);
    await tx
      .insertInto("jobs")
      .values({ key: order.job.key, issue_key: key, starts: 0, due_at: now, job_order })
      .onConflict((conflict) => conflict.column("key").doUpdateSet({ job_order }))
      .execute();
  }
  return dropped;
}

/** One start of a job, and its right to store things, which lasts until the job is dropped or started again. */
export class JobStart extends StorePart {
  readonly order: Order;
  /** From 1. */
  readonly number: number;
  readonly #holder: string;

  constructor(db: Kysely<Tables>, clock: StoreClock, order: Order, number: number, holder: string) {
    super(db, clock);
    this.order = order;
    this.number = number;
    this.#holder = holder;
  }

  isHeld(): Promise<boolean> {
    return this.#isHeld(this.db);
  }

  check(): Promise<void> {
    return this.#check(this.db);
  }

  /** Overwrites any patch that an earlier start of the job saved before it was cut off. */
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
   * Ends the job with its result, and makes the issue due. A start that was taken over stores its result only if it
   * moved the branch, because the app must still recognise that commit as its own.
   */
  finish(outcome: Outcome): Promise<void> {
    return this.#locked(async (tx) => {
      const held = await this.#isHeld(tx);
      if (held || (movedBranch(outcome) && !(await this.#isRecorded(tx, outcome)))) {
        await appendResult(tx, this.order, outcome);
      }
      if (held) await tx.deleteFrom("jobs").where("key", "=", this.order.job.key).execute();
      await markDue(tx, issueKey(this.order.issue), this.clock.now());
    });
  }

  /** Leaves the job to a later start, and makes the issue due. `counts`: whether this start uses up one of the job's. */
  release({ retryInMs, counts }: { retryInMs: number; counts: boolean }): Promise<void> {
    return this.#locked(async (tx) => {
      await tx
        .updateTable("jobs")
        .set({ holder: null, due_at: this.clock.now() + retryInMs, starts: counts ? this.number : this.number - 1 })
        .where("key", "=", this.order.job.key)
        .where("holder", "=", this.#holder)
        .execute();
      await markDue(tx, issueKey(this.order.issue), this.clock.now());
    });
  }

  #locked(change: (tx: Kysely<Tables>) => Promise<void>): Promise<void> {
    return withIssueLocked(this.db, issueKey(this.order.issue), async (tx) => {
      // Lock the job's row too, since `JobStore.start` takes over without the issue's lock.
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
