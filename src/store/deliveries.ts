import type { Kysely } from "kysely";
import type { Delivery } from "../core/event.ts";
import { type IssueKey, type IssueRef, issueKey } from "../core/issue.ts";
import { emptyInbox } from "../core/run.ts";
import { markDue } from "./due.ts";
import type { Tables } from "./tables.ts";

const newIssue = { inbox: JSON.stringify(emptyInbox), settled: 0, due_at: 0, wakes: 0, failures: 0, open_heads: "[]" };

/** In place of an issue's key, for the row that says that GitHub was asked to send a webhook again. */
const REDELIVERY = "redelivery";

/** Webhooks, from before they are acknowledged until they are absorbed. Their ids are kept, to know a repeat. */
export class DeliveryStore {
  readonly #db: Kysely<Tables>;

  constructor(db: Kysely<Tables>) {
    this.#db = db;
  }

  /** Makes its issue due in `quietMs`. False for a delivery that was stored before. */
  async add(issue: IssueRef, { id, event }: Delivery, quietMs = 0): Promise<boolean> {
    const key = issueKey(issue);
    const ref = JSON.stringify(issue);
    return this.#db.transaction().execute(async (tx) => {
      const added = await tx
        .insertInto("deliveries")
        .values({ id, issue_key: key, event: JSON.stringify(event), handled: 0, received_at: Date.now() })
        .onConflict((conflict) => conflict.doNothing())
        .returning("id")
        .executeTakeFirst();
      if (!added) return false;
      // The latest webhook knows best what the repository is called.
      await tx
        .insertInto("issues")
        .values({ key, ref, ...newIssue })
        .onConflict((conflict) => conflict.column("key").doUpdateSet({ ref }))
        .execute();
      await markDue(tx, key, quietMs);
      return true;
    });
  }

  /** True for one caller, and only if the webhook was never stored. */
  async claimRedelivery(id: string): Promise<boolean> {
    if (await this.#db.selectFrom("deliveries").select("id").where("id", "=", id).executeTakeFirst()) return false;
    const claimed = await this.#db
      .insertInto("deliveries")
      .values({ id, issue_key: REDELIVERY, event: "null", handled: 1, received_at: Date.now() })
      .onConflict((conflict) => conflict.doNothing())
      .returning("id")
      .executeTakeFirst();
    return claimed !== undefined;
  }

  async releaseRedelivery(id: string): Promise<void> {
    await this.#db.deleteFrom("deliveries").where("id", "=", id).where("issue_key", "=", REDELIVERY).execute();
  }

  async unhandled(key: IssueKey): Promise<Delivery[]> {
    const rows = await this.#db
      .selectFrom("deliveries")
      .select(["id", "event"])
      .where("handled", "=", 0)
      .where("issue_key", "=", key)
      .orderBy("position")
      .execute();
    return rows.map(({ id, event }) => ({ id, event: JSON.parse(event) }));
  }
}
