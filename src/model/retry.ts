import { setTimeout as sleep } from "node:timers/promises";
import type { Failure } from "./failure.ts";
import type { ModelErrorKind } from "./model.ts";

export type Attempt<Value> = { ok: true; value: Value } | { ok: false; failure: Failure };

/** A pause after the failed try with the number `tries`, out of `most`. */
export type Wait = { failure: Failure; tries: number; most: number; ms: number };

// Doubling from one second, seven tries outlast a limit that is counted by the minute.
const mostTries: Partial<Record<ModelErrorKind, number>> = { "rate-limited": 7, unreachable: 5 };
const longestWaitMs = 5 * 60_000;

function mostTriesFor({ kind }: Failure): number {
  return mostTries[kind] ?? 1;
}

/** How long to wait after `tries` failed tries, or null when another is pointless. */
export function retryDelay(failure: Failure, tries: number, firstDelayMs: number): number | null {
  if (tries >= mostTriesFor(failure)) return null;
  const asked = failure.retryAfterMs ?? 0;
  return asked > longestWaitMs ? null : Math.max(asked, firstDelayMs * 2 ** (tries - 1));
}

/** The SDK's own retries sleep through an abort, and repeat requests that failed for lack of money. */
export async function withRetries<Value>(
  attempt: () => Promise<Attempt<Value>>,
  firstDelayMs: number,
  signal: AbortSignal,
  onWait: (wait: Wait) => void,
): Promise<Attempt<Value>> {
  for (let tries = 1; ; tries++) {
    const result = await attempt();
    if (result.ok) return result;
    const { failure } = result;
    const delay = retryDelay(failure, tries, firstDelayMs);
    if (delay === null) return result;
    // Tasks that run side by side meet a limit together, and should not return together.
    const ms = delay * (1 + Math.random() / 4);
    onWait({ failure, tries, most: mostTriesFor(failure), ms });
    await sleep(ms, undefined, { signal }).catch(() => signal.throwIfAborted());
  }
}
