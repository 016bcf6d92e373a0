import type { Job } from "./job.ts";
import type { Usage } from "./usage.ts";

/** Hears what an operator wants to graph. Nothing that it is told names a repository or a person. */
export type Meter = {
  jobEnded(kind: Job["kind"], outcome: string, seconds: number): void;
  tokensSpent(role: string, usage: Usage): void;
  /** `headers` are those of any answer from GitHub to that installation. */
  gitHubAnswered(installationId: number, headers: unknown): void;
};

/** What the store holds for the workers of all servers. */
export type Backlog = { issues: number; waitingJobs: number; runningJobs: number; liveRuns: number };
