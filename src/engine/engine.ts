import { Paused } from "../github/errors.ts";
import { systemClock } from "../github/pacer.ts";
import type { Delivery } from "../run/event.ts";
import { type IssueKey, type IssueRef, issueKey } from "../run/issue.ts";
import { BEFORE_ANY_RUN } from "../run/run.ts";
import { FencedOff, StoreUnavailable } from "../store/errors.ts";
import type { Pass } from "../store/pass.ts";
import { backoffMs } from "./backoff.ts";
import { every } from "./every.ts";
import { NoAccess, type Parts } from "./ports.ts";
import { createRightOfWay } from "./right-of-way.ts";
import { createWorkLane } from "./work.ts";

export type Engine = {
  /** Resolves once the delivery is stored durably. `quietMs` waits for the deliveries that tend to follow this one. */
  receive(issue: IssueRef, delivery: Delivery, quietMs?: number): Promise<void>;
  /** Jobs under way are cut off, and start again on another server or with the next process. */
  stop(): Promise<void>;
};

const DECISIONS_AT_ONCE = 16;

/** What has been due for this long is woken again, in case its wake was lost with a server or a connection. */
const OVERDUE_MS = 3_000;

const SWEEP_ON_MS = 100;

/** Two lanes: `decide` is short and runs one at a time for each issue; `work` runs the jobs that it orders. */
export async function startEngine(parts: Parts): Promise<Engine> {
  const { store, log } = parts;
  const sweepMs = parts.sweepSeconds * 1000;
  const unswept = new Set<IssueKey>();
  const rightOfWay = createRightOfWay(systemClock);
  const work = createWorkLane(parts, (key) => decisions.wake(key));
  const decisions = parts.createQueue({
    name: "decide",
    concurrency: DECISIONS_AT_ONCE,
    handler: (key) =>
      look(key).catch((err) => log.error({ err, issueKey: key }, "Could not store an issue's progress; it stays due")),
  });

  async function wake(key: IssueKey): Promise<void> {
    await store.issues.markDue(key);
    decisions.wake(key);
  }

  async function look(key: IssueKey): Promise<void> {
    await rightOfWay.turnOfPass();
    const turn = await store.issues.begin(key);
    if (turn.kind === "later") decisions.wake(key, turn.ms);
    if (turn.kind !== "begun") return;
    try {
      if (!(await attempt(turn.held))) decisions.wake(key);
    } catch (err) {
      if (!(err instanceof FencedOff)) throw err;
      // Its last write may have reached GitHub after those of the pass that took over. One more pass puts that right.
      log.warn({ issueKey: key }, "A pass was taken over");
      await wake(key);
    }
  }

  /** Whether the issue is settled. */
  async function attempt(pass: Pass): Promise<boolean> {
    try {
      // The rules and the jobs are most of the program, and a server needs neither to get ready.
      const { decide } = await import("./decide.ts");
      return await pass.finish(await decide(parts, { work, wake }, pass));
    } catch (err) {
      if (err instanceof FencedOff || err instanceof StoreUnavailable) throw err;
      if (err instanceof NoAccess) return putAside(pass, err);
      if (err instanceof Paused) return putOff(pass, err);
      const failures = pass.failures + 1;
      log.warn({ err, issueKey: pass.key, failures }, "Could not bring an issue up to date; it will be tried again");
      await pass.fail(backoffMs(failures));
      return false;
    }
  }

  /** Frees the worker for other installations. */
  async function putOff(pass: Pass, { ms }: Paused): Promise<boolean> {
    log.info({ issueKey: pass.key, ms }, "A rate limit puts an issue off");
    await pass.putOff(ms);
    return false;
  }

  /** The run keeps all that it has, and its jobs are ordered again by the first pass that gets through. */
  async function putAside(pass: Pass, { message: reason }: NoAccess): Promise<boolean> {
    log.warn({ issueKey: pass.key, reason }, "The app has no access to an issue's repository; its jobs are stopped");
    await work.want(pass, [], { run: BEFORE_ANY_RUN, results: 0 });
    await pass.fail(sweepMs);
    return false;
  }

  async function wakeOverdue(): Promise<void> {
    for (const key of await store.issues.overdue(OVERDUE_MS)) decisions.wake(key);
    for (const key of await store.jobs.overdue(OVERDUE_MS)) work.wake(key);
  }

  /** Picks up what an earlier process left, and whatever happened to a live run without a webhook arriving. */
  async function sweep(): Promise<void> {
    await store.tidy();
    for (const key of await store.issues.inProgress()) unswept.add(key);
    await sweepOn();
  }

  /** Only as many as the lane has room for, so that a person's news never queues behind every open run. */
  async function sweepOn(): Promise<void> {
    if (unswept.size === 0) return;
    const room = Math.max(1, DECISIONS_AT_ONCE - (await store.issues.overdue(0)).length);
    for (const key of [...unswept].slice(0, room)) {
      await wake(key);
      unswept.delete(key);
    }
  }

  /** One server sweeps for all. The margin lets a timer that fires a little early have its turn. */
  async function sweepInTurn(): Promise<void> {
    if (await store.timers.claim("sweep", sweepMs * 0.9)) await sweep();
  }

  await Promise.all([decisions.start(), work.start()]);
  await sweep();
  const chores = [
    every(OVERDUE_MS, wakeOverdue, (err) => log.error({ err }, "Could not look for what is overdue")),
    every(sweepMs, sweepInTurn, (err) => log.error({ err }, "The sweep failed")),
    every(SWEEP_ON_MS, sweepOn, (err) => log.debug({ err }, "The sweep waits")),
  ];

  return {
    async receive(issue, delivery, quietMs) {
      const isNew = await rightOfWay.forWebhook(() => store.deliveries.add(issue, delivery, quietMs));
      if (isNew) decisions.wake(issueKey(issue), quietMs);
    },
    async stop() {
      for (const stopChore of chores) stopChore();
      await Promise.all([decisions.close(), work.stop()]);
    },
  };
}
