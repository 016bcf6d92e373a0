import { type Dialect, Kysely, type Selectable, sql } from "kysely";
import type { TimedEntry, TranscriptEntry } from "../agent/transcript.ts";
import { type IssueKey, issueKey } from "../run/issue.ts";
import { BEFORE_ANY_RUN, type PastStart, type PlanVersion, type RunHistory, type RunName } from "../run/run.ts";
import { type OnUnreadable, readEach } from "./errors.ts";
import { formats } from "./formats.ts";
import { readUsage, usageIn } from "./history.ts";
import { readResults } from "./jobs.ts";
import { migrationState } from "./migrations.ts";
import { readConsistently, select } from "./rows.ts";
import type { Db, Tables } from "./tables.ts";

/** Looks at a store that a server may be using. It takes no lock, and neither writes nor migrates. */
export class RunReader {
  readonly #db: Db;

  constructor(source: Dialect | Db) {
    this.#db = source instanceof Kysely ? source : new Kysely<Tables>({ dialect: source });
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

  /** The last `rows` writes to a transcript that began before the entry at `before`, oldest first. */
  async latestEntries(startId: string, rows: number, before?: number): Promise<TimedEntry[]> {
    const all = select(this.#db, "transcripts", { start_id: startId });
    const earlier = before === undefined ? all : all.where("position", "<", before);
    const found = await earlier.orderBy("position", "desc").limit(rows).execute();
    return found.toReversed().flatMap(({ position, at, entries }) => {
      const read = formats.entries.read(entries, `${startId}/${position}`);
      return read.map((entry, index) => ({ ...entry, position: position + index, at }));
    });
  }

  async name(key: IssueKey, number: number): Promise<RunName> {
    const { ref } = await select(this.#db, "issues", { key }).executeTakeFirstOrThrow();
    const run = this.#db.selectFrom("runs").select("pull").where("issue_key", "=", key).where("number", "=", number);
    return { issue: formats.ref.read(ref, key), number, ...(await run.executeTakeFirstOrThrow()) };
  }

  /** Oldest first. */
  async planVersions(key: IssueKey, run: number): Promise<PlanVersion[]> {
    const rows = await select(this.#db, "plan_versions", { issue_key: key, run }).orderBy("position").execute();
    return rows.map(({ position, version }) => formats.planVersion.read(version, position));
  }

  /** Changes whenever anything about the run does, and costs one small query. */
  async stamp(key: IssueKey, run: number): Promise<string> {
    const { rows } = await sql`select
      (select coalesce(holder, '') || wakes || '/' || settled from issues where key = ${key}) as pass,
      (select headline || state from overviews where issue_key = ${key} and run = ${run}) as headline,
      count(*) as begun, count(ended_at) as ended, sum(input + output) as tokens,
      sum(case when ended_at is null then (select max(position) from transcripts where start_id = id) end) as said
      from starts where issue_key = ${key} and run = ${run}`.execute(this.#db);
    return JSON.stringify(rows);
  }

  close(): Promise<void> {
    return this.#db.destroy();
  }
}

function toPastStart(row: Selectable<Tables["starts"]>): PastStart {
  const { id, job_key: key, kind, title, began_at: beganAt, ended_at: at, outcome } = row;
  const ending = at === null || outcome === null ? null : { at, outcome: formats.outcome.read(outcome, id) };
  return { id, key, kind, title, beganAt, ending, usage: usageIn(row) };
}
