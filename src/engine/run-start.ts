import { randomUUID } from "node:crypto";
import { faultFrom, JobFault } from "../jobs/context.ts";
import { runJob } from "../jobs/run-job.ts";
import { describeOutcome, jobTitle } from "../render/jobs.ts";
import { issueKey } from "../run/issue.ts";
import type { Order } from "../run/job.ts";
import type { Outcome } from "../run/result.ts";
import type { Start } from "../store/start.ts";
import { untilStoreAnswers } from "./backoff.ts";
import { jobContext } from "./job-context.ts";
import type { Parts } from "./ports.ts";

/** A task takes about three. This bounds a loop of jobs that call no model, and so use no tokens. */
export const STARTS_PER_RUN = 1_000;

/** Charges the start to its run, runs the job, and records how it went. Resolves and rejects as `runJob` does. */
export async function runStart(parts: Parts, start: Start, signal: AbortSignal): Promise<Outcome | null> {
  const { store, secrets, log } = parts;
  const { order } = start;
  const id = randomUUID();
  // The work is worth more than its record, so this neither waits for the store nor fails the job.
  const end = (outcome: string): Promise<void> =>
    store.history.end(id, secrets.redact(outcome)).catch((err) => log.warn({ err }, "Could not record a job's end"));

  await untilStoreAnswers(() => store.history.begin(id, order, jobTitle(order.job)), signal, log);
  try {
    await untilStoreAnswers(() => checkStarts(parts, order), signal, log);
    const outcome = await runJob(order.job, await jobContext(parts, start, id, signal));
    await end(outcome ? describeOutcome(outcome) : signal.aborted ? "cut off" : "the branch had moved");
    return outcome;
  } catch (error) {
    const fault = faultFrom(error);
    await end(signal.aborted ? "cut off" : fault ? describeOutcome(fault) : `error: ${String(error)}`);
    throw error;
  }
}

async function checkStarts({ store }: Parts, order: Order): Promise<void> {
  const starts = await store.history.countStarts(order);
  if (starts <= STARTS_PER_RUN) return;
  const resumes = (await store.issues.load(issueKey(order.issue)))?.run?.intent.resumes ?? 0;
  if (starts <= STARTS_PER_RUN * (1 + resumes)) return;
  throw new JobFault(
    `This run has used its budget of job starts, so it may be going in circles. The server's operator can see them with \`planfirst runs\`. Each \`/plan resume\` allows ${STARTS_PER_RUN.toLocaleString("en")} more.`,
  );
}
