import type { Outcome } from "../core/result.ts";
import { runJob } from "../jobs/run-job.ts";
import type { Start } from "../store/start.ts";
import { jobContext } from "./job-context.ts";
import type { Parts } from "./parts.ts";

/** Resolves and rejects as `runJob` does. */
export async function runStart(parts: Parts, start: Start, signal: AbortSignal): Promise<Outcome | null> {
  return runJob(start.order.job, await jobContext(parts, start, signal));
}
