import { type IssueKey, issueKey } from "../core/issue.ts";
import type { JobKey, Order } from "../core/job.ts";
import type { Outcome } from "../core/result.ts";
import { faultFrom } from "../jobs/fault.ts";
import { runJob } from "../jobs/run-job.ts";
import { backoffMs } from "./backoff.ts";
import { jobContext } from "./job-context.ts";
import type { Parts } from "./parts.ts";

export type WorkLane = {
  /** Makes these the issue's only jobs. Any other that is running is cut off. */
  want(key: IssueKey, orders: Order[], decidedOn: { run: number; results: number }): Promise<void>;
  stop(): Promise<void>;
};

const MAX_STARTS = 5;

// The error itself stays in the log: it can name paths and hosts that are not the repository's business.
const neverFinishes: Outcome = {
  kind: "fault",
  message: `A job was started ${MAX_STARTS} times and never finished. The server's log says why.`,
  command: null,
};

/** `finished` is called whenever a job has ended, with a result or without. */
export function startWorkLane(parts: Parts, finished: (key: IssueKey) => void): WorkLane {
  const { store } = parts;
  const running = new Map<JobKey, AbortController>();
  const backingOff = new Set<JobKey>();

  async function work(key: JobKey, signal: AbortSignal): Promise<IssueKey | null> {
    const started = await store.jobs.start(key);
    if (!started) return null;
    const { order, starts } = started;
    const outcome = starts > MAX_STARTS ? neverFinishes : await attempt(parts, order, starts, signal);
    if (outcome) {
      await store.jobs.record(order, outcome);
    } else if (!signal.aborted) {
      backingOff.add(key);
      queue.wake(key, backoffMs(starts));
    }
    return issueKey(order.issue);
  }

  const queue = parts.createQueue(async (key) => {
    const controller = new AbortController();
    backingOff.delete(key);
    running.set(key, controller);
    const issue = await work(key, controller.signal).catch((err: unknown) => {
      parts.log.error({ err, job: key }, "Could not store a job's progress; the next sweep takes it up");
    });
    running.delete(key);
    if (issue) finished(issue);
  }, parts.limits.jobs);

  return {
    async want(key, orders, decidedOn) {
      for (const dropped of await store.jobs.want(key, orders, decidedOn)) running.get(dropped)?.abort();
      for (const { job } of orders) {
        if (!running.has(job.key) && !backingOff.has(job.key)) queue.wake(job.key);
      }
    },
    async stop() {
      const closed = queue.close();
      for (const controller of running.values()) controller.abort();
      await closed;
    },
  };
}

/** Null if there is nothing to report: the job was dropped, the branch moved under it, or it failed in a way that may pass. */
async function attempt(parts: Parts, order: Order, starts: number, signal: AbortSignal): Promise<Outcome | null> {
  const log = parts.log.child({
    issue: issueKey(order.issue),
    run: order.run,
    job: order.job.key,
    kind: order.job.kind,
  });
  try {
    const outcome = await runJob(order.job, await jobContext(parts, order, signal));
    log.info({ outcome: outcome?.kind ?? "none" }, "A job ended");
    return outcome;
  } catch (err) {
    if (signal.aborted) return null;
    log.warn({ err, starts }, "A job failed");
    return faultFrom(err) ?? (starts < MAX_STARTS ? null : neverFinishes);
  }
}
