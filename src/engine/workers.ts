import { type IssueKey, issueKey } from "../run/issue.ts";
import { isBackground } from "../run/keys.ts";
import type { JobKey } from "../run/result.ts";
import type { JobStart, WantedJob } from "../store/jobs.ts";
import type { CreateQueue, Queue } from "../store/queue/queue.ts";
import type { Scheduler } from "./decide.ts";
import type { Ports } from "./ports.ts";
import { every, untilStoreAnswers } from "./timing.ts";
import { CUT_OFF, work } from "./work.ts";

export type Workers = Pick<Scheduler, "jobsChanged"> & { start(): Promise<void>; stop(): Promise<void> };

const CHECK_FENCE_EVERY_MS = 1_000;
/** They need no model and no sandbox, and mostly wait for their turn to write. */
const COMMITS_AT_ONCE = 32;
const LOOK_FOR_PLANNERS_MS = 250;

/** Runs the jobs that are due, and cuts off any that was dropped or taken over, on whichever server that happened. */
export function createWorkers(ports: Ports, createQueue: CreateQueue, issueIsDue: (key: IssueKey) => void): Workers {
  const { store, log } = ports;
  const running = new Map<JobStart, AbortController>();
  const stopping = new AbortController();
  const lanes = {
    work: lane("work", ports.limits.jobs),
    commits: lane("commits", COMMITS_AT_ONCE),
    background: lane("background", 1),
    spare: lane("spare", 1),
  };

  function lane(name: string, concurrency: number): Queue {
    const handler = (key: JobKey): Promise<void> =>
      workIfDue(key, queue, name === "spare").catch((err) =>
        log.error({ err, job: key }, "Could not store a job's progress"),
      );
    const queue = createQueue({ name, concurrency, handler });
    return queue;
  }

  function wakeJob({ key, kind }: WantedJob, delayMs?: number): void {
    const isCommit = kind === "land" || kind === "catch-up";
    (isBackground(key) ? lanes.background : isCommit ? lanes.commits : lanes.work).wake(key, delayMs);
    if (kind === "plan") lanes.spare.wake(key, delayMs);
  }

  /** The spare worker keeps tasks from shutting planners out, so it is used only while no planner runs here. */
  async function untilNoPlannerRuns(): Promise<void> {
    do await ports.clock.sleep(LOOK_FOR_PLANNERS_MS, stopping.signal).catch(() => {});
    while (!stopping.signal.aborted && [...running.keys()].some(({ order }) => order.job.kind === "plan"));
  }

  async function workIfDue(key: JobKey, queue: Queue, isSpare: boolean): Promise<void> {
    if (isSpare) await untilNoPlannerRuns();
    const turn = await untilStoreAnswers(ports, stopping.signal, () => store.jobs.start(key, isSpare));
    if (turn.kind === "later") queue.wake(key, turn.ms);
    if (turn.kind !== "begun") return;
    const start = turn.held;
    if (stopping.signal.aborted) return start.release(CUT_OFF);
    const retryInMs = await whileHeld(start, (cancelled) =>
      work(ports, start, { cancelled, stopping: stopping.signal }),
    );
    if (retryInMs !== null) wakeJob(start.order.job, retryInMs);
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
      await Promise.all(Object.values(lanes).map((queue) => queue.start()));
    },
    jobsChanged(wanted, dropped) {
      for (const [start, controller] of running) if (dropped.includes(start.order.job.key)) controller.abort();
      for (const job of wanted) wakeJob(job);
    },
    async stop() {
      stopping.abort();
      const closed = Object.values(lanes).map((queue) => queue.close());
      // Released at once, because a job may take longer to wind down than the process is given.
      const released = [...running].map(([start, controller]) => {
        controller.abort();
        return start.release(CUT_OFF).catch((err) => log.warn({ err }, "Could not hand a job over"));
      });
      await Promise.all([...closed, ...released]);
    },
  };
}
