import type { Kysely } from "kysely";
import type { Delivery } from "../run/event.ts";
import { type IssueKey, type IssueRef, issueKey } from "../run/issue.ts";
import { emptyInbox } from "../run/run.ts";
import { formats } from "./formats.ts";
import { groupCommit } from "./group-commit.ts";
import type { StoreClock, Tables } from "./tables.ts";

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

/** Webhooks, from before they are acknowledged until they are absorbed. Their ids are kept, to know a repeat. */
export class DeliveryStore {
  readonly #db: Kysely<Tables>;
  readonly #clock: StoreClock;
  readonly #add: (arrival: Arrival) => Promise<boolean>;

  constructor(db: Kysely<Tables>, clock: StoreClock) {
    this.#db = db;
    this.#clock = clock;
    this.#add = groupCommit((arrivals) => db.transaction().execute((tx) => addAll(tx, arrivals, clock.now())));
  }

  /** Makes its issue due in `quietMs`. False for a delivery that was stored before. */
  add(issue: IssueRef, delivery: Delivery, quietMs = 0): Promise<boolean> {
    return this.#add({ key: issueKey(issue), issue, delivery, quietMs });
  }

  /** True for one caller for each failed attempt, if the webhook was never stored and has tries left. */
  async claimRedelivery(id: string, attempt: string): Promise<boolean> {
    const rows = await this.#db.selectFrom("deliveries").select("issue_key").where("id", "=", id).execute();
    if (rows.length >= MAX_REDELIVERIES || rows.some((row) => !row.issue_key.startsWith(REDELIVERY))) return false;
    const claimed = await this.#db
      .insertInto("deliveries")
      .values({ id, issue_key: `${REDELIVERY} ${attempt}`, event: "null", handled: 1, received_at: this.#clock.now() })
      .onConflict((conflict) => conflict.doNothing())
      .returning("id")
      .executeTakeFirst();
    return claimed !== undefined;
  }

  async releaseRedelivery(id: string, attempt: string): Promise<void> {
    const claim = `${REDELIVERY} ${attempt}`;
    await this.#db.deleteFrom("deliveries").where("id", "=", id).where("issue_key", "=", claim).execute();
  }

  async unhandled(key: IssueKey): Promise<Delivery[]> {
    const rows = await this.#db
      .selectFrom("deliveries")
      .select(["id", "event"])
      .where("handled", "=", 0)
      .where("issue_key", "=", key)
      .orderBy("position")
      .execute();
    return rows.map(({ id, event }) => ({ id, event: formats.event.read(event, id) }));
  }
}

/** Says of each whether it is new. */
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
  // Of two copies in one group, only the first finds its name here.
  const names = new Set(inserted.map(({ id, issue_key }) => `${issue_key} ${id}`));
  const areNew = arrivals.map((arrival) => names.delete(nameOf(arrival)));

  // The latest webhook knows best what the repository is called.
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

/** Every group takes its rows in this order, so no two wait for each other. Webhooks that come at once have no other. */
function inLockOrder(arrivals: Arrival[]): Arrival[] {
  return arrivals.toSorted((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));
}
