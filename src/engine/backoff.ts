import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { StoreUnavailable } from "../store/errors.ts";

const LONGEST_WAIT_FOR_STORE_MS = 5_000;

/** One second, doubling up to five minutes. */
export function backoffMs(failures: number): number {
  return Math.min(1000 * 2 ** (failures - 1), 300_000);
}

/** Tries at least once, and again while the store is unavailable and `signal` has not fired. */
export async function untilStoreAnswers<T>(use: () => Promise<T>, signal: AbortSignal, log: Logger): Promise<T> {
  for (let failures = 1; ; failures++) {
    try {
      return await use();
    } catch (err) {
      if (!(err instanceof StoreUnavailable)) throw err;
      if (failures === 1) log.error({ err }, "Waiting for the database");
      await sleep(Math.min(backoffMs(failures), LONGEST_WAIT_FOR_STORE_MS), undefined, { signal });
    }
  }
}
