import type { Kysely } from "kysely";
import type { Tables } from "./tables.ts";

export async function readBacklog(db: Kysely<Tables>): Promise<Backlog> {
  const count = db.fn.countAll().as("count");
  const row = await db
    .selectNoFrom([
      db.selectFrom("issues").select(count).where("settled", "=", 0).as("issues"),
      db.selectFrom("jobs").select(count).where("holder", "is", null).as("waiting"),
      db.selectFrom("jobs").select(count).where("holder", "is not", null).as("running"),
      db.selectFrom("runs").select(count).where("live", "=", 1).as("live"),
    ])
    .executeTakeFirstOrThrow();
  return {
    issues: Number(row.issues),
    waitingJobs: Number(row.waiting),
    runningJobs: Number(row.running),
    liveRuns: Number(row.live),
  };
}

/** What the store holds for the workers of all servers. */
export type Backlog = { issues: number; waitingJobs: number; runningJobs: number; liveRuns: number };
