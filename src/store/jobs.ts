import { randomUUID } from "node:crypto";
import type { Checkpoint } from "../jobs/checkpoint.ts";
import { type IssueKey, issueKey } from "../run/issue.ts";
import type { Job, Order } from "../run/job.ts";
import { type Committed, type JobKey, movedBranch, type Outcome, type Result } from "../run/result.ts";
import type { Delay } from "../run/run.ts";
import { type BeginResult, markDue, notYet, OVERDUE_BATCH, withIssueLocked } from "./due.ts";
import { FencedOff, readEach } from "./errors.ts";
import { formats } from "./formats.ts";
import { plus, select, update, upsert } from "./rows.ts";
import { type Db, type StoreClock, StorePart } from "./tables.ts";

export type WantedJob = Pick<Job, "key" | "kind">;

/** Begins the token of a start on the spare worker. */
const SPARE = "spare ";

/** The jobs that are wanted, and what jobs have produced. A job adds to that through its `JobStart`. */
export class JobStore extends StorePart {
  /**
   * Starts the job if it is due, and takes over from any earlier start. The start is counted before any work is done,
   * so that a job that kills the process cannot do so for ever. A planner is offered to the spare worker too, on a queue
   * of its own, so neither of the two takes over from the other.
   */
  async start(key: JobKey, isSpare = false): Promise<BeginResult<JobStart>> {
    const holder = (isSpare ? SPARE : "") + randomUUID();
    const now = this.clock.now();
    const row = await this.db
      .updateTable("jobs")
      .set({ holder, starts: plus("jobs.starts", 1) })
      .where("key", "=", key)
      .where("due_at", "<=", now)
      .where((row) => row.or([row("holder", "is", null), row("holder", isSpare ? "like" : "not like", `${SPARE}%`)]))
      .returning(["job_order", "starts", "delay"])
      .executeTakeFirst();
    if (!row)
      return notYet(
        await select(this.db, "jobs", { key })
          .where((row) => row.or([row("holder", "is", null), row("due_at", ">", now)]))
          .executeTakeFirst(),
        now,
      );
    const order = formats.order.read(row.job_order, key);
    const delay = row.delay === null ? null : formats.delay.read(row.delay, key);
    return { kind: "begun", held: new JobStart(this.db, this.clock, { order, number: row.starts, holder, delay }) };
  }

  /** Those that nobody has started although they have been due for `ms` or longer, oldest first. */
  async overdue(ms: number): Promise<WantedJob[]> {
    const waiting = this.db.selectFrom("jobs").select(["key", "job_order"]).where("holder", "is", null);
    const due = waiting.where("due_at", "<=", this.clock.now() - ms);
    const rows = await due.orderBy("due_at").limit(OVERDUE_BATCH).execute();
    return readEach(rows, ({ key, job_order }) => ({ key, kind: formats.order.read(job_order, key).job.kind }));
  }

  results(key: IssueKey, run: number): Promise<Result[]> {
    return readResults(this.db, key, run);
  }

  /** One that cannot be read counts as none, so the conversation begins again. */
  async loadCheckpoint(key: JobKey): Promise<Checkpoint | null> {
    const rows = await select(this.db, "checkpoints", { job_key: key }).execute();
    return (await readEach(rows, (row) => formats.checkpoint.read(row.checkpoint, key)))[0] ?? null;
  }

  async loadPatch(id: string): Promise<Buffer> {
    const row = await select(this.db, "patches", { id }).executeTakeFirstOrThrow();
    return Buffer.from(row.base64, "base64");
  }
}

export async function readResults(db: Db, key: IssueKey, run: number): Promise<Result[]> {
  const rows = await select(db, "results", { issue_key: key, run }).orderBy("position").execute();
  return rows.map(({ position, result }) => formats.result.read(result, position));
}

type Started = { order: Order; number: number; holder: string; delay: Delay | null };

/** One start of a job, and its right to store things, which lasts until the job is dropped or started again. */
export class JobStart extends StorePart {
  readonly order: Order;
  /** From 1. */
  readonly number: number;
  /** As an earlier start left it, until this one changes it. */
  delay: Delay | null;
  readonly #holder: string;

  constructor(db: Db, clock: StoreClock, { order, number, holder, delay }: Started) {
    super(db, clock);
    this.order = order;
    this.number = number;
    this.delay = delay;
    this.#holder = holder;
  }

  async isHeld(db = this.db): Promise<boolean> {
    const row = await db.selectFrom("jobs").select("holder").where("key", "=", this.order.job.key).executeTakeFirst();
    return row?.holder === this.#holder;
  }

  async check(db = this.db): Promise<void> {
    if (!(await this.isHeld(db))) throw new FencedOff(`Job ${this.order.job.key} was dropped or taken over.`);
  }

  /** Overwrites any patch that an earlier start of the job saved before it was cut off. */
  savePatch(id: string, patch: Buffer): Promise<void> {
    const base64 = patch.toString("base64");
    return this.#locked(async (tx) => {
      await this.check(tx);
      const row = { id, issue_key: issueKey(this.order.issue), run: this.order.run, base64 };
      await upsert(tx, "patches", ["id"], row, { base64 });
    });
  }

  saveCheckpoint(checkpoint: Checkpoint | null): Promise<void> {
    const { issue, run, job } = this.order;
    const changes = checkpoint && { checkpoint: formats.checkpoint.write(checkpoint) };
    return this.#locked(async (tx) => {
      await this.check(tx);
      if (!changes) return this.#deleteCheckpoint(tx);
      await upsert(
        tx,
        "checkpoints",
        ["job_key"],
        { job_key: job.key, issue_key: issueKey(issue), run, ...changes },
        changes,
      );
    });
  }

  /** Makes the issue due, so that its status shows the change. */
  async setDelay(delay: Delay | null): Promise<void> {
    await this.#locked(async (tx) => {
      const held = { key: this.order.job.key, holder: this.#holder };
      await update(tx, "jobs", held, { delay: delay && formats.delay.write(delay) });
      await markDue(tx, issueKey(this.order.issue), this.clock.now());
    });
    this.delay = delay;
  }

  noteCommit(committed: Committed): Promise<void> {
    return this.#locked(async (tx) => {
      await this.check(tx);
      if (!(await this.#isRecorded(tx, committed))) await this.#append(tx, committed);
    });
  }

  /**
   * Ends the job with its result, and makes the issue due. A start that was taken over stores its result only if it
   * moved the branch, because the app must still recognise that commit as its own.
   */
  finish(outcome: Outcome, keepsCheckpoint = false): Promise<void> {
    return this.#locked(async (tx) => {
      const held = await this.isHeld(tx);
      if (held || (movedBranch(outcome) && !(await this.#isRecorded(tx, outcome)))) await this.#append(tx, outcome);
      if (held) await tx.deleteFrom("jobs").where("key", "=", this.order.job.key).execute();
      if (held && !keepsCheckpoint) await this.#deleteCheckpoint(tx);
      await markDue(tx, issueKey(this.order.issue), this.clock.now());
    });
  }

  /** Leaves the job to a later start, and makes the issue due. `counts`: whether this start uses up one of the job's. */
  release({ retryInMs, counts }: { retryInMs: number; counts: boolean }): Promise<void> {
    return this.#locked(async (tx) => {
      const later = {
        holder: null,
        progress: null,
        due_at: this.clock.now() + retryInMs,
        starts: counts ? this.number : this.number - 1,
      };
      await update(tx, "jobs", { key: this.order.job.key, holder: this.#holder }, later);
      await markDue(tx, issueKey(this.order.issue), this.clock.now());
    });
  }

  async #deleteCheckpoint(tx: Db): Promise<void> {
    await tx.deleteFrom("checkpoints").where("job_key", "=", this.order.job.key).execute();
  }

  #locked(change: (tx: Db) => Promise<void>): Promise<void> {
    return withIssueLocked(this.db, issueKey(this.order.issue), async (tx) => {
      // Lock the job's row too, since `JobStore.start` takes over without the issue's lock.
      await update(tx, "jobs", { key: this.order.job.key }, { starts: plus("jobs.starts", 0) });
      await change(tx);
    });
  }

  /**
   * The caller must hold the issue's lock. PostgreSQL numbers a row at its insert and shows it at its commit, so
   * without the lock a result could turn up ahead of one that a reader has already counted.
   */
  async #append(tx: Db, outcome: Outcome): Promise<void> {
    const { issue, run, job } = this.order;
    const row = { issue_key: issueKey(issue), run, result: formats.result.write({ key: job.key, ...outcome }) };
    await tx.insertInto("results").values(row).execute();
  }

  async #isRecorded(tx: Db, { kind, commit }: { kind: string; commit: string | null }): Promise<boolean> {
    const { issue, run, job } = this.order;
    const results = await readResults(tx, issueKey(issue), run);
    return results.some((old) => old.key === job.key && old.kind === kind && "commit" in old && old.commit === commit);
  }
}
