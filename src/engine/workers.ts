import { type IssueKey, issueKey } from "../run/issue.ts";
import type { JobKey } from "../run/result.ts";
import type { JobStart } from "../store/jobs.ts";
import type { CreateQueue } from "../store/queue/queue.ts";
import type { Scheduler } from "./decide.ts";
import type { Ports } from "./ports.ts";
import { every, untilStoreAnswers } from "./timing.ts";
import { CUT_OFF, work } from "./work.ts";

export type Workers = Pick<Scheduler, "jobsChanged"> & { start(): Promise<void>; stop(): Promise<void> };

const CHECK_FENCE_EVERY_MS = 1_000;

/** Runs the jobs that are due, and cuts off any that was dropped or taken over, on whichever server that happened. */
export function createWorkers(ports: Ports, createQueue: CreateQueue, issueIsDue: (key: IssueKey) => void): Workers {
  const { store, log } = ports;
  const running = new Map<JobStart, AbortController>();
  const stopping = new AbortController();
  const queue = createQueue({
    name: "work",
    concurrency: ports.limits.jobs,
    handler: (key) => workIfDue(key).catch((err) => log.error({ err, job: key }, "Could not store a job's progress")),
  });

  async function workIfDue(key: JobKey): Promise<void> {
    const turn = await untilStoreAnswers(ports, stopping.signal, () => store.jobs.start(key));
    if (turn.kind === "later") queue.wake(key, turn.ms);
    if (turn.kind !== "begun") return;
    const start = turn.held;
    if (stopping.signal.aborted) return start.release(CUT_OFF);
    const retryInMs = await whileHeld(start, (cancelled) =>
      work(ports, start, { cancelled, stopping: stopping.signal }),
    );
    if (retryInMs !== null) queue.wake(key, retryInMs);
    issueIsDue(issueKey(start.order.issue));
  }

  async function whileHeld<T>(start: JobStart, run: (cancelled: AbortSignal) => Promise<T>): Promise<T> {
    const controller = new AbortController();
    const checkFence = async (): Promise<void> => {
      if (!(await start.isHeld())) controller.abort();
    };
    const stopChecking = every(CHECK_FENCE_EVERY_MS, checkFence, (err) => log.debug({ err }, "No fence check"));
    running.set(start, controller);
    try {
      return await run(controller.signal);
    } finally {
      running.delete(start);
      stopChecking();
    }
  }

  return {
    start: queue.start,
    jobsChanged(wanted, dropped) {
      for (const [start, controller] of running) if (dropped.includes(start.order.job.key)) controller.abort();
      for (const key of wanted) queue.wake(key);
    },
    async stop() {
      stopping.abort();
      const closed = queue.close();
      // Released at once, because a job may take longer to wind down than the process is given.
      const released = [...running].map(([start, controller]) => {
        controller.abort();
        return start.release(CUT_OFF).catch((err) => log.warn({ err }, "Could not hand a job over"));
      });
      await Promise.all([closed, ...released]);
    },
  };
}
