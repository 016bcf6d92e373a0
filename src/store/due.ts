import type { Kysely } from "kysely";
import type { IssueKey } from "../run/issue.ts";
import type { Tables } from "./tables.ts";

// What is due, and when, is stored in the same step as its cause. So a wake may be lost, early or needless.

/** The store's answer to a worker that was woken for a key. */
export type Turn<Held> = { kind: "begun"; held: Held } | { kind: "later"; ms: number } | { kind: "nothing" };

export const OVERDUE_AT_ONCE = 100;

export function notYet(row: { due_at: number } | undefined, now: number): Turn<never> {
  return row ? { kind: "later", ms: row.due_at - now } : { kind: "nothing" };
}

export async function markDue(db: Kysely<Tables>, key: IssueKey, now: number): Promise<void> {
  await db
    .updateTable("issues")
    .set((column) => ({ settled: 0, due_at: now, wakes: column("wakes", "+", 1) }))
    .where("key", "=", key)
    .execute();
}

/**
 * A transaction that holds the issue's row, and is told what that row says. Whatever changes an issue, its jobs or its
 * results runs in one, so those changes are seen in the order in which they were made, and cannot deadlock.
 */
export function withIssueLocked<T>(
  db: Kysely<Tables>,
  key: IssueKey,
  change: (tx: Kysely<Tables>, issue: Pick<Tables["issues"], "holder" | "wakes" | "open_heads">) => Promise<T>,
): Promise<T> {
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
