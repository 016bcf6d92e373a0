import { StoreUnavailable } from "../store/errors.ts";
import type { Ports } from "./ports.ts";

const LONGEST_WAIT_FOR_STORE_MS = 5_000;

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
