import type { Kysely } from "kysely";
import { type IssueKey, issueKey } from "../run/issue.ts";
import type { Order } from "../run/job.ts";
import type { Outcome, Result } from "../run/result.ts";
import { formats } from "./formats.ts";
import type { Tables } from "./tables.ts";

export async function readResults(db: Kysely<Tables>, key: IssueKey, run: number): Promise<Result[]> {
  const rows = await db
    .selectFrom("results")
    .select(["position", "result"])
    .where("issue_key", "=", key)
    .where("run", "=", run)
    .orderBy("position")
    .execute();
  return rows.map(({ position, result }) => formats.result.read(result, position));
}

/**
 * The caller must hold the issue's lock. PostgreSQL numbers a row at its insert and shows it at its commit, so
 * without the lock a result could turn up ahead of one that a reader has already counted.
 */
export async function appendResult(tx: Kysely<Tables>, { issue, run, job }: Order, outcome: Outcome): Promise<void> {
  const result: Result = { key: job.key, ...outcome };
  await tx
    .insertInto("results")
    .values({ issue_key: issueKey(issue), run, result: formats.result.write(result) })
    .execute();
}
