import type { Sha } from "../git/objects.ts";
import type { Delivery } from "../run/event.ts";
import type { IssueKey } from "../run/issue.ts";
import type { Order } from "../run/job.ts";
import { overviewOf } from "../run/overview.ts";
import type { JobKey } from "../run/result.ts";
import type { Inbox, IssueRecord, PlanVersion } from "../run/run.ts";
import type { Status } from "../run/status.ts";
import { type Change, type IssueState, withIssueLocked } from "./due.ts";
import { FencedOff } from "./errors.ts";
import { formats } from "./formats.ts";
import { readResults } from "./jobs.ts";
import { toRow } from "./overviews.ts";
import { insertIfNew, select, update, upsert } from "./rows.ts";
import { type Db, type StoreClock, StorePart, type Tables } from "./tables.ts";
import { TimerStore } from "./timers.ts";

/** How many results a decision saw. A job that has finished since is not ordered again. */
type DecidedOn = { run: number; results: number };

type Begun = { key: IssueKey; holder: string; wakes: number; failures: number };

const IDS_AT_ONCE = 500;

/** One pass of `decide`, and its right to change an issue. Once another has begun, its methods throw `FencedOff`. */
export class Pass extends StorePart {
  readonly key: IssueKey;
  /** How many passes in a row failed before this one. */
  readonly failures: number;
  readonly #holder: string;
  readonly #wakes: number;

  constructor(db: Db, clock: StoreClock, begun: Begun) {
    super(db, clock);
    this.key = begun.key;
    this.failures = begun.failures;
    this.#holder = begun.holder;
    this.#wakes = begun.wakes;
  }

  async check(): Promise<void> {
    await this.#read();
  }

  /** Whether the issue was made due again since this pass began. */
  async isOutdated(): Promise<boolean> {
    return (await this.#read()).wakes !== this.#wakes;
  }

  /** In one transaction, so that a delivery is absorbed exactly once. */
  save(record: IssueRecord, absorbed: Delivery[] = [], status?: Status): Promise<void> {
    return this.#fenced((tx) => this.#write(tx, record, absorbed, status));
  }

  /** Keeps the plan file, unless it is the latest that was kept. */
  async notePlan(run: number, blob: Sha, version: Omit<PlanVersion, "at">): Promise<void> {
    const versions = this.db.selectFrom("plan_versions").where("issue_key", "=", this.key).where("run", "=", run);
    if ((await versions.select("blob").orderBy("position", "desc").limit(1).executeTakeFirst())?.blob === blob) return;
    const row = {
      issue_key: this.key,
      run,
      blob,
      version: formats.planVersion.write({ ...version, at: this.clock.now() }),
    };
    await this.#fenced((tx) => tx.insertInto("plan_versions").values(row).execute());
  }

  saveInbox(inbox: Inbox): Promise<void> {
    return this.#fenced((tx) => this.#set(tx, { inbox: formats.inbox.write(inbox) }));
  }

  /** Saves a record with a new run, unless its repository has `limit` live runs already. Returns whether it did. */
  saveNewRun(record: IssueRecord, limit: number): Promise<boolean> {
    const { repositoryId } = record.ref;
    return this.#fenced(async (tx) => {
      // Lock one row for the repository, so that two passes cannot both take its last free place.
      await new TimerStore(tx, this.clock).advance(`new-run/${repositoryId}`, this.clock.now(), 0);
      if ((await select(tx, "runs", { live: 1, repository_id: repositoryId }).execute()).length >= limit) return false;
      await this.#write(tx, record, []);
      return true;
    });
  }

  /** Makes these the issue's only jobs, and returns the keys of those that are wanted no longer. */
  setJobs(orders: Order[], decidedOn: DecidedOn): Promise<JobKey[]> {
    return this.#fenced(async (tx) => {
      const since = (await readResults(tx, this.key, decidedOn.run)).slice(decidedOn.results);
      const finished = since.filter(({ kind }) => kind !== "committed").map(({ key }) => key);
      const wanted = orders.filter(({ job }) => !finished.includes(job.key));

      const stored = await select(tx, "jobs", { issue_key: this.key }).execute();
      const dropped = stored.map(({ key }) => key).filter((old) => !wanted.some(({ job }) => job.key === old));
      if (dropped.length > 0) await tx.deleteFrom("jobs").where("key", "in", dropped).execute();

      for (const order of wanted) {
        const job_order = formats.order.write(order);
        const row = { key: order.job.key, issue_key: this.key, starts: 0, due_at: this.clock.now(), job_order };
        await upsert(tx, "jobs", ["key"], row, { job_order });
      }
      return dropped;
    });
  }

  async noteEffect(effect: string, refusal: string | null): Promise<void> {
    const row = { issue_key: this.key, key: effect, refusal: formats.refusal.write(refusal) };
    await this.#fenced((tx) => insertIfNew(tx, "effects", row));
  }

  async openHeads(): Promise<Sha[]> {
    return this.#openHeads(await this.#read());
  }

  /** Not fenced: a pass that was taken over may still open a check, and later passes must know of that commit. */
  addOpenHead(head: Sha): Promise<void> {
    return withIssueLocked(this.db, this.key, (tx, issue) =>
      this.#set(tx, { open_heads: formats.openHeads.write([...new Set([...this.#openHeads(issue), head])]) }),
    );
  }

  removeOpenHeads(heads: Sha[]): Promise<void> {
    return this.#fenced((tx, issue) => {
      const kept = this.#openHeads(issue).filter((head) => !heads.includes(head));
      return this.#set(tx, { open_heads: formats.openHeads.write(kept) });
    });
  }

  /** Returns whether the issue is settled, which it is if the pass is `done` and not outdated. */
  finish(done: boolean): Promise<boolean> {
    return this.#fenced(async (tx, { wakes }) => {
      const settled = done && wakes === this.#wakes;
      await this.#set(tx, { settled: Number(settled), failures: 0 });
      return settled;
    });
  }

  /**
   * Delays the next pass until each of these jobs has been due for `ms`, or the issue is made due again. Returns
   * whether any job was that new.
   */
  async postponeForNewJobs(jobs: JobKey[], ms: number): Promise<boolean> {
    if (jobs.length === 0) return false;
    return this.#fenced(async (tx, { wakes }) => {
      const now = this.clock.now();
      const rows = await tx.selectFrom("jobs").select("due_at").where("key", "in", jobs).execute();
      const due_at = Math.max(...rows.filter((row) => row.due_at <= now).map((row) => row.due_at + ms));
      if (due_at > now && wakes === this.#wakes) await this.#set(tx, { due_at });
      return due_at > now;
    });
  }

  /** Like `postpone`, but counts a failure. */
  fail(retryInMs: number): Promise<void> {
    return this.postpone(retryInMs, this.failures + 1);
  }

  /** Delays the next pass, unless this one is outdated. By default it also resets the count of failures. */
  postpone(ms: number, failures = 0): Promise<void> {
    return this.#fenced((tx, { wakes }) =>
      this.#set(tx, { failures, ...(wakes === this.#wakes && { due_at: this.clock.now() + ms }) }),
    );
  }

  async #write(tx: Db, { ref, inbox, run }: IssueRecord, absorbed: Delivery[], status?: Status): Promise<void> {
    await this.#set(tx, { inbox: formats.inbox.write(inbox) });
    for (let from = 0; from < absorbed.length; from += IDS_AT_ONCE) {
      const ids = absorbed.slice(from, from + IDS_AT_ONCE).map(({ id }) => id);
      const ofIssue = tx.updateTable("deliveries").where("issue_key", "=", this.key);
      await ofIssue.where("id", "in", ids).set({ handled: 1 }).execute();
    }
    if (!run) return;
    const state = {
      pull: run.intent.pull,
      live: Number(!run.intent.ending),
      intent: formats.intent.write(run.intent),
      ...(status && { status: formats.status.write(status) }),
    };
    const row = { issue_key: this.key, number: run.number, repository_id: ref.repositoryId, ...state };
    await upsert(tx, "runs", ["issue_key", "number"], row, state);
    if (!status) return;
    const overview = await toRow(tx, this.key, overviewOf(ref, run, status));
    await upsert(tx, "overviews", ["issue_key", "run"], overview, overview);
  }

  #openHeads(issue: IssueState): Sha[] {
    return formats.openHeads.read(issue.open_heads, this.key);
  }

  async #read(): Promise<IssueState> {
    return this.#held(await select(this.db, "issues", { key: this.key }).executeTakeFirstOrThrow());
  }

  #fenced<T>(change: Change<T>): Promise<T> {
    return withIssueLocked(this.db, this.key, (tx, issue) => change(tx, this.#held(issue)));
  }

  #held(issue: IssueState): IssueState {
    if (issue.holder !== this.#holder) throw new FencedOff(`Another pass has taken over issue ${this.key}.`);
    return issue;
  }

  async #set(tx: Db, columns: Partial<Tables["issues"]>): Promise<void> {
    await update(tx, "issues", { key: this.key }, columns);
  }
}
