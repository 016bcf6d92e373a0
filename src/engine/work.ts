import { randomUUID } from "node:crypto";
import { faultFrom, JobFault, TemporaryFault } from "../jobs/context.ts";
import { isOutage, type ModelError } from "../model/model.ts";
import { describeOutcome, jobTitle } from "../render/jobs.ts";
import { issueKey } from "../run/issue.ts";
import type { Order } from "../run/job.ts";
import type { Fault, Outcome } from "../run/result.ts";
import { FencedOff, StoreUnavailable } from "../store/errors.ts";
import type { JobStart } from "../store/jobs.ts";
import { figure } from "../text/wording.ts";
import { jobContext } from "./job-context.ts";
import { NoAccess, type Ports, RateLimited } from "./ports.ts";
import { backoffMs, LONGEST_OUTAGE_MS, outageWaitMs, untilStoreAnswers } from "./timing.ts";

/** The job has no result yet: it was cut off, the branch moved under it, or it met an error that may go away. */
type Restart = { retryInMs: number; counts: boolean };

export const CUT_OFF: Restart = { retryInMs: 0, counts: false };

const STARTS_PER_JOB = 5;
/** A task takes about three. This bounds a loop of jobs that call no model, and so use no tokens. */
export const STARTS_PER_RUN = 1_000;

// The errors themselves stay in the log: they can name paths and hosts that are not the repository's business.
const fault = (message: string): Fault => ({ kind: "fault", message, command: null });
const neverFinishes = fault(`A job was started ${STARTS_PER_JOB} times and never finished. The server's log says why.`);
const diskIsFull = fault("The server's disk is full. Its operator must free some space.");

/**
 * Runs one start of a job, and stores its result. If it has none, returns how long to wait before the next start.
 * `cancelled` cuts the job off; `stopping` also ends the wait for an unavailable store.
 */
export async function work(
  shared: Ports,
  start: JobStart,
  { cancelled, stopping }: { cancelled: AbortSignal; stopping: AbortSignal },
): Promise<number | null> {
  const { issue, run, job } = start.order;
  const repository = `${issue.owner}/${issue.repo}`;
  const log = shared.log.child({ repository, issue: issue.number, run, job: job.key, kind: job.kind });
  const ports = { ...shared, log };
  const began = ports.clock.now();
  log.info({ starts: start.number }, "A job started");
  const next = await outcomeOrRestart(ports, start, cancelled);
  const outcome = "kind" in next ? next.kind : next === CUT_OFF ? "cut-off" : "retry";
  const ms = Math.max(0, ports.clock.now() - began);
  log.info({ outcome, ms }, "A job ended");
  ports.meter.jobEnded(job.kind, outcome, ms / 1000);
  // It may be the checkpoint that kept every start from finishing.
  const keepsCheckpoint = outcome === "fault" && next !== neverFinishes;
  await untilStoreAnswers(ports, stopping, () =>
    "kind" in next ? start.finish(next, keepsCheckpoint) : start.release(next),
  );
  return "kind" in next ? null : next.retryInMs;
}

async function outcomeOrRestart(ports: Ports, start: JobStart, signal: AbortSignal): Promise<Outcome | Restart> {
  if (start.number > STARTS_PER_JOB) return neverFinishes;
  const later: Restart = { retryInMs: backoffMs(start.number), counts: true };
  try {
    return (await runOnRecord(ports, start, signal)) ?? (signal.aborted ? CUT_OFF : later);
  } catch (err) {
    if (signal.aborted || err instanceof FencedOff) return CUT_OFF;
    // No model's work is lost: a job fetches all that it needs before it calls the model, and another job commits.
    if (err instanceof RateLimited) return { retryInMs: err.ms, counts: false };
    if (isOutage(err)) return waitForModel(ports, start, err, signal);
    ports.log.warn({ err, starts: start.number }, "A job failed");
    if (err instanceof StoreUnavailable || err instanceof NoAccess) return { ...later, counts: false };
    if (err instanceof TemporaryFault && start.number < STARTS_PER_JOB) return later;
    return faultFrom(err) ?? (isDiskFull(err) ? diskIsFull : start.number < STARTS_PER_JOB ? later : neverFinishes);
  }
}

/** An outage uses up neither an attempt nor a start. The next start goes on from the job's checkpoint. */
async function waitForModel(
  ports: Ports,
  start: JobStart,
  error: ModelError,
  signal: AbortSignal,
): Promise<Fault | Restart> {
  const now = ports.clock.now();
  const since = start.delay?.kind === "outage" ? start.delay.since : null;
  const lastedMs = now - (since ?? now);
  if (lastedMs >= LONGEST_OUTAGE_MS) return fault(`The model has been unavailable for an hour. ${error.message}`);
  const delay = { kind: "outage", since: now, text: error.problem } as const;
  if (since === null) await untilStoreAnswers(ports, signal, () => start.setDelay(delay));
  const retryInMs = outageWaitMs(lastedMs, error.retryAfterMs);
  ports.log.info({ problem: error.problem, retryInMs }, "A job waits for its model");
  return { retryInMs, counts: false };
}

/** Runs the job, with its start and its end in the run's history. */
async function runOnRecord(ports: Ports, start: JobStart, signal: AbortSignal): Promise<Outcome | null> {
  const { store, secrets, log } = ports;
  const { order } = start;
  const id = randomUUID();
  // The work is worth more than its record, so this neither waits for the store nor fails the job.
  const end = (outcome: string): Promise<void> =>
    store.history.end(id, secrets.redact(outcome)).catch((err) => log.warn({ err }, "Could not record a job's end"));
  await untilStoreAnswers(ports, signal, () => store.history.begin(id, order, jobTitle(order.job)));
  try {
    await untilStoreAnswers(ports, signal, () => checkStarts(ports, order));
    const outcome = await ports.runJob(order.job, await jobContext(ports, start, id, signal));
    await end(outcome ? describeOutcome(outcome) : signal.aborted ? "cut off" : "the branch had moved");
    // A command can print a secret that someone committed, and its output goes into the status and later prompts.
    return JSON.parse(JSON.stringify(outcome, (field, value) => (field === "output" ? secrets.redact(value) : value)));
  } catch (error) {
    await end(signal.aborted ? "cut off" : describeError(error));
    throw error;
  }
}

function describeError(error: unknown): string {
  if (isOutage(error)) return `waits for the model: ${error.problem}`;
  const known = faultFrom(error);
  return known ? describeOutcome(known) : `error: ${String(error)}`;
}

async function checkStarts({ store }: Ports, order: Order): Promise<void> {
  const starts = await store.history.countStarts(issueKey(order.issue), order.run);
  if (starts <= STARTS_PER_RUN) return;
  const resumes = (await store.issues.load(issueKey(order.issue)))?.run?.intent.resumes ?? 0;
  if (starts <= STARTS_PER_RUN * (1 + resumes)) return;
  throw new JobFault(
    `This run has used its budget of job starts, so it may be going in circles. The server's operator can see them with \`planfirst runs\`. Each \`/plan resume\` allows ${figure(STARTS_PER_RUN)} more.`,
  );
}

/** By the message, which is all that Node's errors and git's have in common. */
function isDiskFull(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return /no space left on device|disk quota exceeded/i.test(error.message) || isDiskFull(error.cause);
}
