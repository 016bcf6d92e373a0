import type { Generated, Kysely } from "kysely";
import type { Job } from "../run/job.ts";
import type { Overview } from "../run/overview.ts";

/** See formats.ts. Free text is stored as JSON too, because SQLite's driver cuts text at a NUL and PostgreSQL refuses one. */
type Json = string;

/** Milliseconds since 1970. */
type Instant = number;

/** The fence: the random token of the latest pass or job start. A write with any other token is refused. */
type Holder = string | null;

/** Null if any of the tokens has no price. In SQL, null plus anything stays null. */
type Dollars = number | null;

export type Tables = {
  issues: {
    key: string;
    ref: Json;
    inbox: Json;
    /** 0 from the moment that the issue is made due until all the writes that follow from that are made. */
    settled: number;
    /** When the next pass may begin, while the issue is not settled. */
    due_at: Instant;
    /** Goes up each time that the issue is made due, so that a pass can tell whether it is outdated. */
    wakes: number;
    /** Passes that failed in a row. */
    failures: number;
    holder: Holder;
    /** Commits on which the app may have left a check open. */
    open_heads: Json;
  };
  deliveries: {
    position: Generated<number>;
    id: string;
    issue_key: string;
    event: Json;
    handled: number;
    received_at: Instant;
  };
  runs: {
    issue_key: string;
    number: number;
    repository_id: number;
    pull: number | null;
    live: number;
    intent: Json;
    status: Json | null;
  };
  effects: { issue_key: string; key: string; refusal: Json };
  /** Holds a job only while it is wanted and has no result. */
  jobs: {
    key: string;
    issue_key: string;
    starts: number;
    due_at: Instant;
    holder: Holder;
    job_order: Json;
    delay: Json | null;
    /** As it was last reported. */
    progress: Json | null;
  };
  /** Outlives its job, so that a stopped run or one with a fault goes on from there. */
  checkpoints: { job_key: string; issue_key: string; run: number; checkpoint: Json };
  results: { position: Generated<number>; issue_key: string; run: number; result: Json };
  /** One for each time that a job was started. `ended_at` and `outcome` stay null if its server died. */
  starts: {
    position: Generated<number>;
    id: string;
    issue_key: string;
    run: number;
    job_key: string;
    kind: Job["kind"];
    title: string;
    began_at: Instant;
    ended_at: Instant | null;
    outcome: Json | null;
    input: number;
    cached: number;
    output: number;
    dollars: Dollars;
  };
  /** `position` is that of the row's first entry in its start's transcript. */
  transcripts: { start_id: string; position: number; at: Instant; entries: Json };
  spending: {
    issue_key: string;
    run: number;
    input: number;
    cached: number;
    output: number;
    discount: number;
    dollars: Dollars;
  };
  /** `day` is a date in UTC, such as 2026-01-31. */
  daily_spending: { day: string; tokens: number };
  patches: { id: string; issue_key: string; run: number; base64: string };
  plan_versions: { position: Generated<number>; issue_key: string; run: number; blob: string; version: Json };
  /** A narrow copy of what the list of runs shows, so that it can be sorted and added up without reading any run. */
  overviews: Omit<Overview, "repositoryId" | "startedAt" | "firstAttempts" | "approved" | "merged" | "closed"> & {
    issue_key: string;
    repository_id: number;
    /** What a filter looks through, in lower case. */
    search: string;
    started_at: Instant;
    approved: number;
    merged: number;
    closed: number;
    first_attempts: number;
    job_ms: number;
  };
  timers: { name: string; at: Instant };
};

/** A connection, or a transaction on one. */
export type Db = Kysely<Tables>;

export type StoreClock = { now(): Instant };

/** What every class of the store works with. None reads the time from anywhere else. */
export class StorePart {
  protected readonly db: Db;
  protected readonly clock: StoreClock;

  constructor(db: Db, clock: StoreClock) {
    this.db = db;
    this.clock = clock;
  }
}
