import type { Delivery } from "../run/event.ts";
import { type IssueKey, type IssueRef, issueKey } from "../run/issue.ts";
import { isBackground } from "../run/keys.ts";
import type { JobKey } from "../run/result.ts";
import type { JobStart } from "../store/jobs.ts";
import type { CreateQueue } from "../store/queue/queue.ts";
import { decide, type Scheduler, wake } from "./decide.ts";
import type { Ports } from "./ports.ts";
import { reportProgress } from "./progress.ts";
import { every, untilStoreAnswers } from "./timing.ts";
import { CUT_OFF, work } from "./work.ts";

export type Engine = {
  /** Resolves once the delivery is stored durably. `quietMs` waits for the deliveries that tend to follow this one. */
  receive(issue: IssueRef, delivery: Delivery, quietMs?: number): Promise<void>;
  /** Jobs under way are cut off, and start again on another server or with the next process. */
  stop(): Promise<void>;
};

const PASSES_AT_ONCE = 16;
/** What has been due for this long is woken again, in case its wake-up was lost with a server or a connection. */
const OVERDUE_MS = 3_000;
const CONTINUE_SWEEP_MS = 100;

/** Runs `decide` for each issue that is due, one pass at a time, and `work` for each job that a pass orders. */
export async function startEngine(ports: Ports, createQueue: CreateQueue): Promise<Engine> {
  const { store, log } = ports;
  const sweepMs = ports.sweepSeconds * 1000;
  const unswept = new Set<IssueKey>();
  const passes = createQueue({
    name: "decide",
    concurrency: PASSES_AT_ONCE,
    handler: (key) =>
      decideIfDue(key).catch((err) =>
        log.error({ err, issueKey: key }, "Could not store an issue's progress; it stays due"),
      ),
  });
  const workers = createWorkers(ports, createQueue, passes.wake);
  const scheduler: Scheduler = { issueIsDue: passes.wake, jobsChanged: workers.jobsChanged };

  async function decideIfDue(key: IssueKey): Promise<void> {
    const turn = await store.issues.begin(key);
    if (turn.kind === "later") passes.wake(key, turn.ms);
    if (turn.kind === "begun") await decide(ports, scheduler, turn.held);
  }

  async function wakeOverdue(): Promise<void> {
    for (const key of await store.issues.overdue(OVERDUE_MS)) passes.wake(key);
    workers.jobsChanged(await store.jobs.overdue(OVERDUE_MS), []);
  }

  async function showProgress(): Promise<void> {
    for (const key of await reportProgress(ports)) passes.wake(key);
  }

  /** Picks up what an earlier process left, and whatever happened to a live run without a webhook arriving. */
  async function sweep(): Promise<void> {
    await store.tidy();
    for (const key of await store.issues.inProgress()) unswept.add(key);
    await continueSweep();
  }

  /** Wakes only as many as can be looked at now, so that a person's news never queues behind every open run. */
  async function continueSweep(): Promise<void> {
    if (unswept.size === 0) return;
    const room = Math.max(1, PASSES_AT_ONCE - (await store.issues.overdue(0)).length);
    for (const key of [...unswept].slice(0, room)) {
      await wake(ports, scheduler, key);
      unswept.delete(key);
    }
  }

  /** One server sweeps for all. The margin lets a timer that fires a little early have its turn. */
  async function sweepInTurn(): Promise<void> {
    if (await store.timers.claim("sweep", sweepMs * 0.9)) await sweep();
  }

  await Promise.all([passes.start(), workers.start()]);
  await sweep();
  const timers = [
    every(OVERDUE_MS, wakeOverdue, (err) => log.error({ err }, "Could not look for what is overdue")),
    every(OVERDUE_MS, showProgress, (err) => log.debug({ err }, "Progress was not reported")),
    every(sweepMs, sweepInTurn, (err) => log.error({ err }, "The sweep failed")),
    every(CONTINUE_SWEEP_MS, continueSweep, (err) => log.debug({ err }, "The sweep waits")),
  ];
  return {
    async receive(issue, delivery, quietMs) {
      if (await store.deliveries.add(issue, delivery, quietMs)) passes.wake(issueKey(issue), quietMs);
    },
    async stop() {
      for (const stopTimer of timers) stopTimer();
      await Promise.all([passes.close(), workers.stop()]);
    },
  };
}

export type Workers = Pick<Scheduler, "jobsChanged"> & { start(): Promise<void>; stop(): Promise<void> };

const CHECK_FENCE_EVERY_MS = 1_000;

/** Runs the jobs that are due, and cuts off any that was dropped or taken over, on whichever server that happened. */
export function createWorkers(ports: Ports, createQueue: CreateQueue, issueIsDue: (key: IssueKey) => void): Workers {
  const { store, log } = ports;
  const running = new Map<JobStart, AbortController>();
  const stopping = new AbortController();
  const handler = (key: JobKey): Promise<void> =>
    workIfDue(key).catch((err) => log.error({ err, job: key }, "Could not store a job's progress"));
  const foreground = createQueue({ name: "work", concurrency: ports.limits.jobs, handler });
  const background = createQueue({ name: "background", concurrency: 1, handler });
  const wakeJob = (key: JobKey, delayMs?: number): void =>
    (isBackground(key) ? background : foreground).wake(key, delayMs);

  async function workIfDue(key: JobKey): Promise<void> {
    const turn = await untilStoreAnswers(ports, stopping.signal, () => store.jobs.start(key));
    if (turn.kind === "later") wakeJob(key, turn.ms);
    if (turn.kind !== "begun") return;
    const start = turn.held;
    if (stopping.signal.aborted) return start.release(CUT_OFF);
    const retryInMs = await whileHeld(start, (cancelled) =>
      work(ports, start, { cancelled, stopping: stopping.signal }),
    );
    if (retryInMs !== null) wakeJob(key, retryInMs);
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
    async start() {
      await Promise.all([foreground.start(), background.start()]);
    },
    jobsChanged(wanted, dropped) {
      for (const [start, controller] of running) if (dropped.includes(start.order.job.key)) controller.abort();
      for (const key of wanted) wakeJob(key);
    },
    async stop() {
      stopping.abort();
      const closed = [foreground.close(), background.close()];
      // Released at once, because a job may take longer to wind down than the process is given.
      const released = [...running].map(([start, controller]) => {
        controller.abort();
        return start.release(CUT_OFF).catch((err) => log.warn({ err }, "Could not hand a job over"));
      });
      await Promise.all([...closed, ...released]);
    },
  };
}
