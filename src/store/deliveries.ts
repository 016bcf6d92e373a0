import { setImmediate as endOfTurn } from "node:timers/promises";
import type { Kysely } from "kysely";
import type { Delivery } from "../run/event.ts";
import { type IssueKey, type IssueRef, issueKey } from "../run/issue.ts";
import { emptyInbox } from "../run/run.ts";
import { formats } from "./formats.ts";
import { type StoreClock, StorePart, type Tables } from "./tables.ts";

const newIssue = {
  inbox: formats.inbox.write(emptyInbox),
  settled: 0,
  wakes: 1,
  failures: 0,
  open_heads: formats.openHeads.write([]),
};

/** In place of an issue's key, for the row that says that GitHub was asked to send a webhook again. */
const REDELIVERY = "redelivery";

/** A redelivery can fail too, as when a load balancer does not know a new server yet. */
const MAX_REDELIVERIES = 3;

type Arrival = { key: IssueKey; issue: IssueRef; delivery: Delivery; quietMs: number };

/** Webhooks, from before they are acknowledged until they are absorbed. Their ids are kept, to recognise a repeat. */
export class DeliveryStore extends StorePart {
  readonly #add: (arrival: Arrival) => Promise<boolean>;

  constructor(db: Kysely<Tables>, clock: StoreClock) {
    super(db, clock);
    this.#add = groupCommit((arrivals) => db.transaction().execute((tx) => addAll(tx, arrivals, clock.now())));
  }

  /** Makes its issue due in `quietMs`. False for a delivery that was stored before. */
  add(issue: IssueRef, delivery: Delivery, quietMs = 0): Promise<boolean> {
    return this.#add({ key: issueKey(issue), issue, delivery, quietMs });
  }

  /** Whether the caller may ask GitHub for this failed webhook again. Only one server may, and only if it was never stored. */
  async claimRedelivery(id: string, attempt: string): Promise<boolean> {
    const rows = await this.db.selectFrom("deliveries").select("issue_key").where("id", "=", id).execute();
    if (rows.length >= MAX_REDELIVERIES || rows.some((row) => !row.issue_key.startsWith(REDELIVERY))) return false;
    const claimed = await this.db
      .insertInto("deliveries")
      .values({ id, issue_key: `${REDELIVERY} ${attempt}`, event: "null", handled: 1, received_at: this.clock.now() })
      .onConflict((conflict) => conflict.doNothing())
      .returning("id")
      .executeTakeFirst();
    return claimed !== undefined;
  }

  async releaseRedelivery(id: string, attempt: string): Promise<void> {
    const claim = `${REDELIVERY} ${attempt}`;
    await this.db.deleteFrom("deliveries").where("id", "=", id).where("issue_key", "=", claim).execute();
  }

  async unhandled(key: IssueKey): Promise<Delivery[]> {
    const rows = await this.db
      .selectFrom("deliveries")
      .select(["id", "event"])
      .where("handled", "=", 0)
      .where("issue_key", "=", key)
      .orderBy("position")
      .execute();
    return rows.map(({ id, event }) => ({ id, event: formats.event.read(event, id) }));
  }
}

/** Returns for each arrival whether it is new. */
async function addAll(tx: Kysely<Tables>, arrivals: Arrival[], now: number): Promise<boolean[]> {
  const rows = inLockOrder(arrivals).map(({ key, delivery: { id, event } }) => ({
    id,
    issue_key: key,
    event: formats.event.write(event),
    handled: 0,
    received_at: now,
  }));
  const inserted = await tx
    .insertInto("deliveries")
    .values(rows)
    .onConflict((conflict) => conflict.doNothing())
    .returning(["id", "issue_key"])
    .execute();
  // If a group holds a delivery twice, `delete` is true only for the first.
  const names = new Set(inserted.map(({ id, issue_key }) => `${issue_key} ${id}`));
  const areNew = arrivals.map((arrival) => names.delete(nameOf(arrival)));

  // Keep each issue's latest webhook, which has the repository's current name.
  const latest = new Map(arrivals.filter((_, index) => areNew[index]).map((arrival) => [arrival.key, arrival]));
  if (latest.size > 0) await makeDue(tx, [...latest.values()], now);
  return areNew;
}

async function makeDue(tx: Kysely<Tables>, arrivals: Arrival[], now: number): Promise<void> {
  await tx
    .insertInto("issues")
    .values(
      inLockOrder(arrivals).map(({ key, issue, quietMs }) => ({
        key,
        ref: formats.ref.write(issue),
        due_at: now + quietMs,
        ...newIssue,
      })),
    )
    .onConflict((conflict) =>
      conflict.column("key").doUpdateSet((column) => ({
        ref: column.ref("excluded.ref"),
        due_at: column.ref("excluded.due_at"),
        settled: 0,
        wakes: column("issues.wakes", "+", 1),
      })),
    )
    .execute();
}

function nameOf({ key, delivery }: Arrival): string {
  return `${key} ${delivery.id}`;
}

/** Sorts by key, so that concurrent transactions lock rows in one order and cannot deadlock. */
function inLockOrder(arrivals: Arrival[]): Arrival[] {
  return arrivals.toSorted((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));
}

/** Keeps a group's statements well within the number of parameters that both databases take. */
const MAX_GROUP = 500;

/**
 * Lets the callers of one turn of the event loop share a commit, and so one wait for the disk. Each is answered only
 * once that commit is made. `commit` gives an answer for each item, in their order.
 */
export function groupCommit<Item>(commit: (items: Item[]) => Promise<boolean[]>): (item: Item) => Promise<boolean> {
  let open: { items: Item[]; answers: Promise<boolean[]> } | null = null;

  function openGroup(): NonNullable<typeof open> {
    const items: Item[] = [];
    const answers = endOfTurn().then(() => {
      if (open?.items === items) open = null;
      return commit(items);
    });
    return { items, answers };
  }

  return async (item) => {
    if (!open || open.items.length === MAX_GROUP) open = openGroup();
    const index = open.items.push(item) - 1;
    return (await open.answers)[index] === true;
  };
}
