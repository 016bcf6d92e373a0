import type { Delivery } from "../run/event.ts";
import { type IssueKey, type IssueRef, issueKey } from "../run/issue.ts";
import { emptyInbox } from "../run/run.ts";
import { formats } from "./formats.ts";
import { insertIfNew, plus, select, upsert } from "./rows.ts";
import { StorePart } from "./tables.ts";

/** In place of an issue's key, for the row that says that GitHub was asked to send a webhook again. */
const REDELIVERY = "redelivery";

/** A redelivery can fail too, as when a load balancer does not know a new server yet. */
const MAX_REDELIVERIES = 3;

/** Webhooks, from before they are acknowledged until they are absorbed. Their ids are kept, to recognise a repeat. */
export class DeliveryStore extends StorePart {
  /** Makes its issue due in `quietMs`. False for a delivery that was stored before. */
  add(issue: IssueRef, { id, event }: Delivery, quietMs = 0): Promise<boolean> {
    const [key, now] = [issueKey(issue), this.clock.now()];
    return this.db.transaction().execute(async (tx) => {
      const row = { id, issue_key: key, event: formats.event.write(event), handled: 0, received_at: now };
      if (!(await insertIfNew(tx, "deliveries", row))) return false;
      // The latest webhook has the repository's current name.
      const due = { ref: formats.ref.write(issue), due_at: now + quietMs, settled: 0 };
      const empty = { inbox: formats.inbox.write(emptyInbox), open_heads: formats.openHeads.write([]), failures: 0 };
      await upsert(
        tx,
        "issues",
        ["key"],
        { key, ...empty, ...due, wakes: 1 },
        { ...due, wakes: plus("issues.wakes", 1) },
      );
      return true;
    });
  }

  /** Whether the caller may ask GitHub for this failed webhook again. Only one server may, and only if it was never stored. */
  async claimRedelivery(id: string, attempt: string): Promise<boolean> {
    const rows = await select(this.db, "deliveries", { id }).execute();
    if (rows.length >= MAX_REDELIVERIES || rows.some((row) => !row.issue_key.startsWith(REDELIVERY))) return false;
    const claim = { id, issue_key: `${REDELIVERY} ${attempt}`, event: "null", handled: 1 };
    return insertIfNew(this.db, "deliveries", { ...claim, received_at: this.clock.now() });
  }

  async releaseRedelivery(id: string, attempt: string): Promise<void> {
    const claim = `${REDELIVERY} ${attempt}`;
    await this.db.deleteFrom("deliveries").where("id", "=", id).where("issue_key", "=", claim).execute();
  }

  async unhandled(key: IssueKey): Promise<Delivery[]> {
    const rows = await select(this.db, "deliveries", { handled: 0, issue_key: key }).orderBy("position").execute();
    return rows.map(({ id, event }) => ({ id, event: formats.event.read(event, id) }));
  }
}
