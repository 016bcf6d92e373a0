import type { Kysely } from "kysely";
import type { Tables } from "./tables.ts";

/** GitHub redelivers for three days. The hour on top allows for clocks that differ. */
const KEEP_DELIVERIES_MS = (3 * 24 + 1) * 3_600_000;

const KEEP_TRANSCRIPTS_MS = 30 * 24 * 3_600_000;

/** Deletes the deliveries that cannot come again, old transcripts, and the patches of runs that have ended. */
export async function tidy(db: Kysely<Tables>, now: number): Promise<void> {
  await db
    .deleteFrom("deliveries")
    .where("handled", "=", 1)
    .where("received_at", "<", now - KEEP_DELIVERIES_MS)
    .execute();
  const old = db
    .selectFrom("transcripts")
    .select("start_id")
    .where("at", "<", now - KEEP_TRANSCRIPTS_MS);
  await db.deleteFrom("transcripts").where("start_id", "in", old).execute();
  await db
    .deleteFrom("patches")
    .where(({ exists, selectFrom }) =>
      exists(
        selectFrom("runs")
          .select("number")
          .whereRef("runs.issue_key", "=", "patches.issue_key")
          .whereRef("runs.number", "=", "patches.run")
          .where("live", "=", 0),
      ),
    )
    .execute();
}
