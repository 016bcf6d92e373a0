import type { IssueKey } from "../run/issue.ts";
import { plus, update } from "./rows.ts";
import type { Db, Tables } from "./tables.ts";

// A due time is stored in the same transaction as its cause. So it does no harm if a queue's wake-up is lost or early.

/** The answer to a worker that asks to begin a pass or a job. */
export type BeginResult<Held> = { kind: "begun"; held: Held } | { kind: "later"; ms: number } | { kind: "nothing" };

export const OVERDUE_BATCH = 100;

export function notYet(row: { due_at: number } | undefined, now: number): BeginResult<never> {
  return row ? { kind: "later", ms: row.due_at - now } : { kind: "nothing" };
}

export function markDue(db: Db, key: IssueKey, now: number): Promise<void> {
  return update(db, "issues", { key }, { settled: 0, due_at: now, wakes: plus("issues.wakes", 1) });
}

export type IssueState = Pick<Tables["issues"], "holder" | "wakes" | "open_heads">;
export type Change<T> = (tx: Db, issue: IssueState) => Promise<T>;

/**
 * A transaction that locks the issue's row. Every change to an issue, its jobs or its results runs in one, so those
 * changes are seen in the order in which they were made, and cannot deadlock.
 */
export function withIssueLocked<T>(db: Db, key: IssueKey, change: Change<T>): Promise<T> {
  return db.transaction().execute(async (tx) => {
    // An update that changes nothing, since SQLite has no `for update`.
    const issue = await tx
      .updateTable("issues")
      .set((column) => ({ wakes: column.ref("wakes") }))
      .where("key", "=", key)
      .returning(["holder", "wakes", "open_heads"])
      .executeTakeFirstOrThrow();
    return change(tx, issue);
  });
}
