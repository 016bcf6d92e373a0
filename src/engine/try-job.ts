import { Paused } from "../github/errors.ts";
import { faultFrom } from "../jobs/context.ts";
import type { Outcome } from "../run/result.ts";
import { FencedOff, StoreUnavailable } from "../store/errors.ts";
import type { Start } from "../store/start.ts";
import { backoffMs } from "./backoff.ts";
import { NoAccess, type Parts } from "./ports.ts";
import { runStart } from "./run-start.ts";

/** There is nothing to report: the job was cut off, the branch moved under it, or it met something that may pass. */
export type Retry = { retryInMs: number; counts: boolean };

const MAX_STARTS = 5;

const cutOff: Retry = { retryInMs: 0, counts: false };

// The errors themselves stay in the log: they can name paths and hosts that are not the repository's business.
const neverFinishes: Outcome = {
  kind: "fault",
  message: `A job was started ${MAX_STARTS} times and never finished. The server's log says why.`,
  command: null,
};
const diskIsFull: Outcome = {
  kind: "fault",
  message: "The server's disk is full. Its operator must free some space.",
  command: null,
};

/** Runs one start of a job, and says what is to be stored of it. */
export async function tryJob(parts: Parts, start: Start, signal: AbortSignal): Promise<Outcome | Retry> {
  const { issue, run, job } = start.order;
  const repository = `${issue.owner}/${issue.repo}`;
  const log = parts.log.child({ repository, issue: issue.number, run, job: job.key, kind: job.kind });
  const began = performance.now();
  log.info({ starts: start.number }, "A job started");

  const next = await attempt({ ...parts, log }, start, signal);

  const outcome = "kind" in next ? next.kind : next === cutOff ? "cut-off" : "retry";
  const ms = Math.round(performance.now() - began);
  log.info({ outcome, ms }, "A job ended");
  parts.meter.jobEnded(job.kind, outcome, ms / 1000);
  return next;
}

async function attempt(parts: Parts, start: Start, signal: AbortSignal): Promise<Outcome | Retry> {
  if (start.number > MAX_STARTS) return neverFinishes;
  const later: Retry = { retryInMs: backoffMs(start.number), counts: true };
  try {
    return (await runStart(parts, start, signal)) ?? (signal.aborted ? cutOff : later);
  } catch (err) {
    if (signal.aborted || err instanceof FencedOff) return cutOff;
    // No model's work is lost: a job fetches all that it needs before it calls the model, and another job commits.
    if (err instanceof Paused) return { retryInMs: err.ms, counts: false };
    parts.log.warn({ err, starts: start.number }, "A job failed");
    if (err instanceof StoreUnavailable || err instanceof NoAccess) return { ...later, counts: false };
    return faultFrom(err) ?? (isDiskFull(err) ? diskIsFull : start.number < MAX_STARTS ? later : neverFinishes);
  }
}

/** By the message, which is all that Node's errors and git's have in common. */
function isDiskFull(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return /no space left on device|disk quota exceeded/i.test(error.message) || isDiskFull(error.cause);
}
