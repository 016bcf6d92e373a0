import { randomUUID } from "node:crypto";
import type { Delivery } from "../run/event.ts";
import { type IssueKey, type IssueRef, issueKey } from "../run/issue.ts";
import { emptyInbox } from "../run/run.ts";
import { formats } from "./formats.ts";
import { insertIfNew, plus, select, update, upsert } from "./rows.ts";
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
  async claimRedelivery(id: string, attempt: string): Promise<"granted" | "not-needed" | "used-up"> {
    const rows = await select(this.db, "deliveries", { id }).execute();
    const issue_key = `${REDELIVERY} ${attempt}`;
    if (rows.some((row) => row.issue_key === issue_key || !row.issue_key.startsWith(REDELIVERY))) return "not-needed";
    if (rows.length >= MAX_REDELIVERIES) return "used-up";
    const claim = { id, issue_key, event: "null", handled: 1, received_at: this.clock.now() };
    return (await insertIfNew(this.db, "deliveries", claim)) ? "granted" : "not-needed";
  }

  /** The claim still counts, and the same attempt can be claimed again. */
  noteRefusedRedelivery(id: string, attempt: string): Promise<void> {
    const issue_key = `${REDELIVERY} ${attempt}`;
    return update(this.db, "deliveries", { id, issue_key }, { issue_key: `${issue_key} refused ${randomUUID()}` });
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
