import type { Job, JobKey } from "../core/job.ts";

/** The jobs that wait for no model, and so may well have ended before a view that shows them is written. */
export function passingJobs(jobs: Job[]): JobKey[] {
  return jobs.filter(({ kind }) => kind === "verify" || kind === "land" || kind === "catch-up").map(({ key }) => key);
}
