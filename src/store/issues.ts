import type { Kysely } from "kysely";
import type { Delivery } from "../core/event.ts";
import type { Sha } from "../core/git.ts";
import type { Intent } from "../core/intent.ts";
import { type IssueKey, type IssueRef, issueKey } from "../core/issue.ts";
import { BEFORE_ANY_RUN, type IssueRecord, type Run } from "../core/run.ts";
import { readResults, readUsage } from "./jobs.ts";
import type { Tables } from "./tables.ts";

export type LiveRun = { issue: IssueRef; number: number; intent: Intent };

/** What `decide` keeps about each issue and its runs. */
export class IssueStore {
  readonly #db: Kysely<Tables>;

  constructor(db: Kysely<Tables>) {
    this.#db = db;
  }

  async load(key: IssueKey): Promise<IssueRecord | null> {
    const issue = await this.#db.selectFrom("issues").selectAll().where("key", "=", key).executeTakeFirst();
    if (!issue) return null;
    const effects = await this.#db.selectFrom("effects").selectAll().where("issue_key", "=", key).execute();
    return {
      ref: JSON.parse(issue.ref),
      inbox: JSON.parse(issue.inbox),
      run: await this.#latestRun(key),
      earlyResults: await readResults(this.#db, key, BEFORE_ANY_RUN),
      effectsDone: new Map(effects.map((effect) => [effect.key, JSON.parse(effect.refusal)])),
    };
  }

  async #latestRun(key: IssueKey): Promise<Run | null> {
    const row = await this.#db
      .selectFrom("runs")
      .select(["number", "intent"])
      .where("issue_key", "=", key)
      .orderBy("number", "desc")
      .limit(1)
      .executeTakeFirst();
    if (!row) return null;
    const { number } = row;
    const [results, usage] = [await readResults(this.#db, key, number), await readUsage(this.#db, key, number)];
    return { number, intent: JSON.parse(row.intent), results, usage };
  }

  /** In one step, so that a delivery is absorbed exactly once. */
  async save({ ref, inbox, run }: IssueRecord, absorbed: Delivery[] = []): Promise<void> {
    const key = issueKey(ref);
    await this.#db.transaction().execute(async (tx) => {
      await tx
        .updateTable("issues")
        .set({ inbox: JSON.stringify(inbox), settled: 0 })
        .where("key", "=", key)
        .execute();
      for (const { id } of absorbed) {
        await tx
          .updateTable("deliveries")
          .set({ handled: 1 })
          .where("id", "=", id)
          .where("issue_key", "=", key)
          .execute();
      }
      if (!run) return;
      const state = { pull: run.intent.pull, live: Number(!run.intent.ending), intent: JSON.stringify(run.intent) };
      await tx
        .insertInto("runs")
        .values({ issue_key: key, number: run.number, repository_id: ref.repositoryId, ...state })
        .onConflict((conflict) => conflict.columns(["issue_key", "number"]).doUpdateSet(state))
        .execute();
    });
  }

  async noteEffect(key: IssueKey, effect: string, refusal: string | null): Promise<void> {
    await this.#db
      .insertInto("effects")
      .values({ issue_key: key, key: effect, refusal: JSON.stringify(refusal) })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }

  async markSettled(key: IssueKey): Promise<void> {
    await this.#db.updateTable("issues").set({ settled: 1 }).where("key", "=", key).execute();
  }

  async openHeads(key: IssueKey): Promise<Sha[]> {
    const row = await this.#db.selectFrom("issues").select("open_heads").where("key", "=", key).executeTakeFirst();
    return row ? JSON.parse(row.open_heads) : [];
  }

  async setOpenHeads(key: IssueKey, heads: Sha[]): Promise<void> {
    await this.#db
      .updateTable("issues")
      .set({ open_heads: JSON.stringify(heads) })
      .where("key", "=", key)
      .execute();
  }

  /** The issue whose run opened this pull request. A copied branch name or marker counts for nothing. */
  async issueOfPull(repositoryId: number, pull: number): Promise<number | null> {
    const row = await this.#db
      .selectFrom("runs")
      .innerJoin("issues", "issues.key", "runs.issue_key")
      .select("ref")
      .where("repository_id", "=", repositoryId)
      .where("pull", "=", pull)
      .executeTakeFirst();
    return row ? JSON.parse(row.ref).number : null;
  }

  /** Whether the issue has a live run, or may be about to get one. */
  async isActive(key: IssueKey): Promise<boolean> {
    return (await this.inProgress(key)).length > 0;
  }

  async liveRuns(repositoryId: number): Promise<LiveRun[]> {
    const rows = await this.#db
      .selectFrom("runs")
      .innerJoin("issues", "issues.key", "runs.issue_key")
      .select(["ref", "number", "intent"])
      .where("live", "=", 1)
      .where("repository_id", "=", repositoryId)
      .orderBy("pull")
      .execute();
    return rows.map(({ ref, number, intent }) => ({ issue: JSON.parse(ref), number, intent: JSON.parse(intent) }));
  }

  /** Every issue on which something may be due, or with `only` that one if it is among them. */
  async inProgress(only?: IssueKey): Promise<IssueKey[]> {
    const due = this.#db
      .selectFrom("issues")
      .select("key")
      .where("settled", "=", 0)
      .unionAll(this.#db.selectFrom("runs").select("issue_key as key").where("live", "=", 1))
      .unionAll(this.#db.selectFrom("deliveries").select("issue_key as key").where("handled", "=", 0))
      .unionAll(this.#db.selectFrom("jobs").select("issue_key as key"));
    const query = this.#db.selectFrom(due.as("due")).select("key").distinct();
    return (await (only ? query.where("key", "=", only) : query).execute()).map(({ key }) => key);
  }
}
