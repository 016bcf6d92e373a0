import type { Generated } from "kysely";

/** Free text is stored inside JSON, because SQLite's driver cuts text at a NUL and PostgreSQL refuses one. */
type Json = string;

export type Tables = {
  issues: {
    key: string;
    ref: Json;
    inbox: Json;
    /** 0 from the moment that a decision or a result is stored until all the writes that follow are made. */
    settled: number;
    /** Commits on which the app may have left a check open. */
    open_heads: Json;
  };
  deliveries: { position: Generated<number>; id: string; issue_key: string; event: Json; handled: number };
  runs: { issue_key: string; number: number; repository_id: number; pull: number | null; live: number; intent: Json };
  effects: { issue_key: string; key: string; refusal: Json };
  /** Holds a job only while it is wanted and has no result. */
  jobs: { key: string; issue_key: string; starts: number; job_order: Json };
  results: { position: Generated<number>; issue_key: string; run: number; result: Json };
  spending: { issue_key: string; run: number; input: number; cached: number; output: number };
  patches: { id: string; base64: string };
};
