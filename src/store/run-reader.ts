import { type Dialect, Kysely, type Selectable, sql } from "kysely";
import type { TranscriptEntry } from "../agent/transcript.ts";
import { issueKey } from "../run/issue.ts";
import { BEFORE_ANY_RUN, type PastStart, type RunHistory, type RunName } from "../run/run.ts";
import { type OnUnreadable, readEach } from "./errors.ts";
import { formats } from "./formats.ts";
import { readUsage } from "./history.ts";
import { readResults } from "./jobs.ts";
import { migrationState } from "./migrations.ts";
import { readConsistently, select } from "./rows.ts";
import type { Db, Tables } from "./tables.ts";

/** Looks at a store that a server may be using. It takes no lock, and neither writes nor migrates. */
export class RunReader {
  readonly #db: Db;

  constructor(dialect: Dialect) {
    this.#db = new Kysely<Tables>({ dialect });
  }

  /** Why the other methods cannot read this database, if they cannot. */
  async problem(): Promise<string | null> {
    const state = await migrationState(this.#db);
    if (state.kind === "empty") return "No planfirst server has used it yet.";
    if (state.kind === "newer") return "A newer version of planfirst wrote it. Use that one.";
    if (state.pending === 0) return null;
    return "An older version of planfirst wrote it. Start this version's server once, which brings it up to date.";
  }

  /** An issue's jobs from before its first run are listed as a run too. */
  async names(onUnreadable?: OnUnreadable): Promise<RunName[]> {
    const early = this.#db
      .selectFrom("starts")
      .select(["issue_key", "run as number", sql<number | null>`null`.as("pull")])
      .where("run", "=", BEFORE_ANY_RUN);
    const runs = this.#db.selectFrom("runs").select(["issue_key", "number", "pull"]).union(early);
    const rows = await this.#db
      .selectFrom(runs.as("runs"))
      .innerJoin("issues", "issues.key", "runs.issue_key")
      .select(["key", "ref", "number", "pull"])
      .orderBy("number")
      .execute();
    return readEach(rows, ({ key, ref, ...run }) => ({ issue: formats.ref.read(ref, key), ...run }), onUnreadable);
  }

  history(name: RunName): Promise<RunHistory> {
    const key = issueKey(name.issue);
    return readConsistently(this.#db, async (tx) => {
      const run = await select(tx, "runs", { issue_key: key, number: name.number }).executeTakeFirst();
      const jobs = await select(tx, "jobs", { issue_key: key }).execute();
      const orders = jobs.map((job) => formats.order.read(job.job_order, job.key));
      const starts = select(tx, "starts", { issue_key: key, run: name.number });
      return {
        ...name,
        intent: run ? formats.intent.read(run.intent, `${key}/${name.number}`) : null,
        status: run?.status ? formats.status.read(run.status, `${key}/${name.number}`) : null,
        wanted: orders.filter((order) => order.run === name.number).map(({ job }) => job),
        results: await readResults(tx, key, name.number),
        starts: (await starts.orderBy("position").execute()).map(toPastStart),
        usage: await readUsage(tx, key, name.number),
      };
    });
  }

  async transcript(startId: string): Promise<TranscriptEntry[]> {
    const rows = await select(this.#db, "transcripts", { start_id: startId }).orderBy("position").execute();
    return rows.flatMap(({ position, entries }) => formats.entries.read(entries, `${startId}/${position}`));
  }

  close(): Promise<void> {
    return this.#db.destroy();
  }
}

function toPastStart(row: Selectable<Tables["starts"]>): PastStart {
  const { id, job_key: key, kind, title, began_at: beganAt, ended_at: at, outcome, input, cached, output } = row;
  const ending = at === null || outcome === null ? null : { at, outcome: formats.outcome.read(outcome, id) };
  return { id, key, kind, title, beganAt, ending, usage: { input, cached, output } };
}
