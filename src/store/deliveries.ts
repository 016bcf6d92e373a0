import { randomUUID } from "node:crypto";
import DataLoader from "dataloader";
import { sql } from "kysely";
import type { Delivery } from "../run/event.ts";
import { type IssueKey, type IssueRef, issueKey } from "../run/issue.ts";
import { emptyInbox } from "../run/run.ts";
import { formats } from "./formats.ts";
import { insertIfNew, plus, select, update, upsert } from "./rows.ts";
import { type Db, StorePart } from "./tables.ts";

/** In place of an issue's key, for the row that says that GitHub was asked to send a webhook again. */
const REDELIVERY = "redelivery";

/** A redelivery can fail too, as when a load balancer does not know a new server yet. */
const MAX_REDELIVERIES = 3;

/** Well within the number of parameters that both databases take in one statement. */
const MAX_ROWS = 500;

type Arrival = { key: IssueKey; issue: IssueRef; delivery: Delivery; quietMs: number };

/** Webhooks, from before they are acknowledged until they are absorbed. Their ids are kept, to recognise a repeat. */
export class DeliveryStore extends StorePart {
  /** The webhooks of one turn of the event loop share a commit, and so one wait for the disk. */
  readonly #arrivals = new DataLoader<Arrival, boolean>(
    (arrivals) => this.db.transaction().execute((tx) => addAll(tx, arrivals, this.clock.now())),
    { cache: false, maxBatchSize: MAX_ROWS, batchScheduleFn: setImmediate },
  );

  /** Makes its issue due in `quietMs`. False for a delivery that was stored before. */
  add(issue: IssueRef, delivery: Delivery, quietMs = 0): Promise<boolean> {
    return this.#arrivals.load({ key: issueKey(issue), issue, delivery, quietMs });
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

/** Says of each whether it is new. */
async function addAll(tx: Db, arrivals: readonly Arrival[], now: number): Promise<boolean[]> {
  const rows = arrivals.map(({ key, delivery: { id, event } }) => ({
    id,
    issue_key: key,
    event: formats.event.write(event),
    handled: 0,
    received_at: now,
  }));
  const insert = tx.insertInto("deliveries").values(rows).returning(["id", "issue_key"]);
  const inserted = await insert.onConflict((conflict) => conflict.doNothing()).execute();
  // Of two copies that arrive together, only the first finds its name in the set.
  const names = new Set(inserted.map(({ id, issue_key }) => `${issue_key} ${id}`));
  const areNew = arrivals.map(({ key, delivery }) => names.delete(`${key} ${delivery.id}`));

  // The latest webhook has the repository's current name.
  const latest = new Map(arrivals.filter((_, index) => areNew[index]).map((arrival) => [arrival.key, arrival]));
  if (latest.size > 0) await markAllDue(tx, [...latest.values()], now);
  return areNew;
}

async function markAllDue(tx: Db, arrivals: Arrival[], now: number): Promise<void> {
  const empty = { inbox: formats.inbox.write(emptyInbox), open_heads: formats.openHeads.write([]) };
  // Sort by key, so that concurrent transactions lock rows in one order.
  const rows = arrivals
    .toSorted((a, b) => (a.key < b.key ? -1 : 1))
    .map(({ key, issue, quietMs }) => {
      return { key, ref: formats.ref.write(issue), due_at: now + quietMs, settled: 0, wakes: 1, failures: 0, ...empty };
    });
  const due = { ref: sql<string>`excluded.ref`, due_at: sql<number>`excluded.due_at`, settled: 0 };
  await upsert(tx, "issues", ["key"], rows, { ...due, wakes: plus("issues.wakes", 1) });
}
