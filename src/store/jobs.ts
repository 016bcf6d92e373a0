import { randomUUID } from "node:crypto";
import type { Kysely } from "kysely";
import type { IssueKey } from "../run/issue.ts";
import type { Order } from "../run/job.ts";
import type { JobKey, Result } from "../run/result.ts";
import { notYet, OVERDUE_AT_ONCE, type Turn } from "./due.ts";
import { formats } from "./formats.ts";
import { readResults } from "./results.ts";
import { JobStart } from "./start.ts";
import type { StoreClock, Tables } from "./tables.ts";

/** The jobs that are wanted, and what jobs have produced. A job adds to that through its `JobStart`. */
export class JobStore {
  readonly #db: Kysely<Tables>;
  readonly #clock: StoreClock;

  constructor(db: Kysely<Tables>, clock: StoreClock) {
    this.#db = db;
    this.#clock = clock;
  }

  /**
   * Starts the job if it is due, and takes over from any earlier start. The start is counted before any work is done,
   * so that a job that kills the process cannot do so for ever.
   */
  async start(key: JobKey): Promise<Turn<JobStart>> {
    const holder = randomUUID();
    const row = await this.#db
      .updateTable("jobs")
      .set((column) => ({ holder, starts: column("starts", "+", 1) }))
      .where("key", "=", key)
      .where("due_at", "<=", this.#clock.now())
      .returning(["job_order", "starts"])
      .executeTakeFirst();
    if (row)
      return {
        kind: "begun",
        held: new JobStart(this.#db, this.#clock, formats.order.read(row.job_order, key), row.starts, holder),
      };
    return notYet(
      await this.#db.selectFrom("jobs").select("due_at").where("key", "=", key).executeTakeFirst(),
      this.#clock.now(),
    );
  }

  /** Those that nobody has started although they have been due for `ms` or longer, oldest first. */
  async overdue(ms: number): Promise<JobKey[]> {
    const rows = await this.#db
      .selectFrom("jobs")
      .select("key")
      .where("holder", "is", null)
      .where("due_at", "<=", this.#clock.now() - ms)
      .orderBy("due_at")
      .limit(OVERDUE_AT_ONCE)
      .execute();
    return rows.map(({ key }) => key);
  }

  results(key: IssueKey, run: number): Promise<Result[]> {
    return readResults(this.#db, key, run);
  }

  async loadPatch(id: string): Promise<Buffer> {
    const row = await this.#db.selectFrom("patches").select("base64").where("id", "=", id).executeTakeFirstOrThrow();
    return Buffer.from(row.base64, "base64");
  }
}

/** How many results a decision saw. A job that has finished since is not ordered again. */
export type DecidedOn = { run: number; results: number };

/** Only with the issue locked. Returns the keys of the jobs that it dropped. */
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
