import type { Delivery } from "../run/event.ts";
import { type IssueKey, type IssueRef, issueKey } from "../run/issue.ts";
import type { CreateQueue } from "../store/queue/queue.ts";
import { decide, type Scheduler, wake } from "./decide.ts";
import { createFloodGate } from "./flood.ts";
import type { Ports } from "./ports.ts";
import { reportProgress } from "./progress.ts";
import { every } from "./timing.ts";
import { createWorkers } from "./workers.ts";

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
  const flood = createFloodGate(ports.clock);
  const passes = createQueue({
    name: "decide",
    concurrency: PASSES_AT_ONCE,
    handler: (key) =>
      flood
        .untilPassMayStart()
        .then(() => decideIfDue(key))
        .catch((err) => log.error({ err, issueKey: key }, "Could not store an issue's progress; it stays due")),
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
      flood.noteWebhook();
      if (await store.deliveries.add(issue, delivery, quietMs)) passes.wake(issueKey(issue), quietMs);
    },
    async stop() {
      for (const stopTimer of timers) stopTimer();
      await Promise.all([passes.close(), workers.stop()]);
    },
  };
}
