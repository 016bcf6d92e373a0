import type { Delivery } from "../core/event.ts";
import { type IssueKey, type IssueRef, issueKey } from "../core/issue.ts";
import { backoffMs } from "./backoff.ts";
import { decide } from "./decide.ts";
import type { Parts } from "./parts.ts";
import { startWorkLane } from "./work.ts";

export type Engine = {
  /** Resolves once the delivery is stored durably. `quietMs` waits for the deliveries that tend to follow this one. */
  receive(issue: IssueRef, delivery: Delivery, quietMs?: number): Promise<void>;
  /** Jobs under way are cut off, and start again with the next process. */
  stop(): Promise<void>;
};

const DECISIONS_AT_ONCE = 16;
const SWEEP_EVERY_MS = 5 * 60_000;

/** Two lanes: `decide` is short and runs one at a time for each issue; `work` runs the jobs that it orders. */
export async function startEngine(parts: Parts): Promise<Engine> {
  const { store, log } = parts;
  const failures = new Map<IssueKey, number>();

  const work = startWorkLane(parts, (key) => decisions.wake(key));
  const decisions = parts.createQueue(async (key, wokenAgain) => {
    try {
      await decide(parts, { work, wake: decisions.wake, wokenAgain }, key);
      failures.delete(key);
    } catch (err) {
      const count = (failures.get(key) ?? 0) + 1;
      failures.set(key, count);
      log.warn({ err, issue: key, failures: count }, "Could not bring an issue up to date; it will be tried again");
      decisions.wake(key, backoffMs(count));
    }
  }, DECISIONS_AT_ONCE);

  // Picks up what an earlier process left, and whatever happened to a live run without a webhook arriving.
  const sweep = async (): Promise<void> => {
    for (const key of await store.issues.inProgress()) decisions.wake(key);
  };
  await sweep();
  const timer = setInterval(() => sweep().catch((err) => log.error({ err }, "The sweep failed")), SWEEP_EVERY_MS);

  return {
    async receive(issue, delivery, quietMs) {
      if (await store.deliveries.add(issue, delivery)) decisions.wake(issueKey(issue), quietMs);
    },
    async stop() {
      clearInterval(timer);
      await Promise.all([decisions.close(), work.stop()]);
    },
  };
}
