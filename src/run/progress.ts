import { z } from "zod";
import { textSchema } from "../text/rich-text.ts";
import type { JobKey } from "./result.ts";
import { usageSchema } from "./usage.ts";

/** What people were last told of a job that takes a while. `doing` is null while it waits for a worker. */
export type JobProgress = z.infer<typeof jobProgressSchema>;
export const jobProgressSchema = z.object({
  reportedAt: z.number(),
  since: z.number(),
  doing: textSchema.nullable(),
  usage: usageSchema,
});

/** A wanted job. `since` is when its start began, or else when it became due. */
export type JobState = { key: JobKey; isRunning: boolean; since: number; reported: JobProgress | null };

export const REPORT_EVERY_MS = 30_000;

/** A job that is due normally starts at once. */
const WAITS_AFTER_MS = 3_000;

/** Those of one run's jobs that people should be told about now. Running ones go together, to share one write. */
export function jobsToReport<Job extends JobState>(jobs: Job[], now: number): Job[] {
  const isQuiet = jobs.every(({ reported }) => !reported?.doing || now - reported.reportedAt >= REPORT_EVERY_MS);
  return jobs.filter(({ isRunning, since, reported }) => {
    if (!isRunning) return reported === null && now - since >= WAITS_AFTER_MS;
    return reported?.doing === null || (isQuiet && now - since >= REPORT_EVERY_MS);
  });
}
