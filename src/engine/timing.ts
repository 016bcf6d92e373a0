import { StoreUnavailable } from "../store/errors.ts";
import type { Ports } from "./ports.ts";

const LONGEST_WAIT_FOR_STORE_MS = 5_000;

/** With `backoffMs`, a refused write is tried for 15 seconds, which outlasts any lag. */
export const TRIES_PER_WRITE = 5;

/** For this long a job waits for its model by itself. */
export const LONGEST_OUTAGE_MS = 3_600_000;

/** Half as long as the outage has lasted, from two seconds up to five minutes, or else what the provider asked for. */
export function outageWaitMs(lastedMs: number, askedMs: number): number {
  const wait = Math.max(Math.min(lastedMs / 2, 300_000), 2_000, askedMs);
  return Math.ceil(Math.min(wait, LONGEST_OUTAGE_MS - lastedMs));
}

/** One second, doubling up to five minutes. */
export function backoffMs(failures: number): number {
  return Math.min(1000 * 2 ** (failures - 1), 300_000);
}

/** Tries at least once, and again while the store is unavailable and `signal` has not fired. */
export async function untilStoreAnswers<T>(
  { log, clock }: Ports,
  signal: AbortSignal,
  use: () => Promise<T>,
): Promise<T> {
  for (let failures = 1; ; failures++) {
    try {
      return await use();
    } catch (err) {
      if (!(err instanceof StoreUnavailable)) throw err;
      if (failures === 1) log.error({ err }, "Waiting for the database");
      await clock.sleep(Math.min(backoffMs(failures), LONGEST_WAIT_FOR_STORE_MS), signal);
    }
  }
}

/** Repeats a task, one at a time with `ms` between, until the returned function is called. */
export function every(ms: number, task: () => Promise<void>, onError: (error: unknown) => void): () => void {
  let stopped = false;
  const timer = setTimeout(async () => {
    await task().catch(onError);
    if (!stopped) timer.refresh();
  }, ms);
  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}
