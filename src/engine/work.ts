import { type IssueKey, issueKey } from "../run/issue.ts";
import type { Order } from "../run/job.ts";
import type { JobKey } from "../run/result.ts";
import type { DecidedOn } from "../store/jobs.ts";
import type { Pass } from "../store/pass.ts";
import type { Start } from "../store/start.ts";
import { untilStoreAnswers } from "./backoff.ts";
import { every } from "./every.ts";
import type { Parts } from "./ports.ts";

export type WorkLane = {
  start(): Promise<void>;
  /** Makes these the issue's only jobs. Any other that is running, here or on another server, is cut off. */
  want(pass: Pass, orders: Order[], decidedOn: DecidedOn): Promise<void>;
  wake(key: JobKey): void;
  stop(): Promise<void>;
};

const CHECK_FENCE_EVERY_MS = 1_000;

/** A start that a clean stop cuts off says nothing about its job. */
const handedOver = { retryInMs: 0, counts: false };

/** `ended` is called whenever a job has ended, with a result or without, and so made its issue due. */
export function createWorkLane(parts: Parts, ended: (key: IssueKey) => void): WorkLane {
  const { store, log } = parts;
  const running = new Map<Start, AbortController>();
  const stopping = new AbortController();
  const queue = parts.createQueue({
    name: "work",
    concurrency: parts.limits.jobs,
    handler: (key) => work(key).catch((err) => log.error({ err, job: key }, "Could not store a job's progress")),
  });

  async function work(key: JobKey): Promise<void> {
    const { tryJob } = await import("./try-job.ts");
    const turn = await untilStoreAnswers(() => store.jobs.start(key), stopping.signal, log);
    if (turn.kind === "later") queue.wake(key, turn.ms);
    if (turn.kind !== "begun") return;
    const start = turn.held;
    const next = stopping.signal.aborted
      ? handedOver
      : await whileHeld(start, (signal) => tryJob(parts, start, signal));
    const end = (): Promise<void> => ("kind" in next ? start.finish(next) : start.release(next));
    await untilStoreAnswers(end, stopping.signal, log);
    if (!("kind" in next)) queue.wake(key, next.retryInMs);
    ended(issueKey(start.order.issue));
  }

  /** `signal` fires once the start has lost its job, wherever that was decided. */
  async function whileHeld<T>(start: Start, run: (signal: AbortSignal) => Promise<T>): Promise<T> {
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
    wake: queue.wake,
    async want(pass, orders, decidedOn) {
      const dropped = await pass.want(orders, decidedOn);
      for (const [start, controller] of running) if (dropped.includes(start.order.job.key)) controller.abort();
      for (const { job } of orders) queue.wake(job.key);
    },
    async stop() {
      stopping.abort();
      const closed = queue.close();
      // At once, because a job may take longer to wind down than the process is given.
      const released = [...running].map(([start, controller]) => {
        controller.abort();
        return start.release(handedOver).catch((err) => log.warn({ err }, "Could not hand a job over"));
      });
      await Promise.all([closed, ...released]);
    },
  };
}
