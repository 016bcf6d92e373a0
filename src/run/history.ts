import type { Intent } from "./intent.ts";
import type { IssueRef } from "./issue.ts";
import type { Job } from "./job.ts";
import type { JobKey, Result } from "./result.ts";
import type { Status } from "./status.ts";
import type { Usage } from "./usage.ts";

export type RunName = { issue: IssueRef; number: number; pull: number | null };

/** What the store alone can tell of a run, without asking GitHub. */
export type RunHistory = RunName & {
  /** Null for the jobs that came before any run. */
  intent: Intent | null;
  /** Null until a pass has stored one. */
  status: Status | null;
  /** The jobs that are running or waiting. */
  wanted: Job[];
  results: Result[];
  starts: PastStart[];
  usage: Usage;
};

/** One start of a job. Times are milliseconds since 1970. */
export type PastStart = {
  id: string;
  key: JobKey;
  kind: Job["kind"];
  title: string;
  beganAt: number;
  /** Null while it runs, and for good if its server died. */
  ending: { at: number; outcome: string } | null;
  usage: Usage;
};
