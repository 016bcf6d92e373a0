import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { OptionalParameters } from "./api.ts";
import type { RequestFailure, RequestResult } from "./failure.ts";
import type { ModelErrorKind } from "./model.ts";

/** A pause after the failed try with the number `tries`, out of `limit`. */
export type RetryWait = { failure: RequestFailure; tries: number; limit: number; ms: number };

// Doubling from one second, seven tries outlast a limit that is counted by the minute. These tries hold a worker, so
// for a longer outage the job gives it up, and goes on from its checkpoint later.
const maxTries: Partial<Record<ModelErrorKind, number>> = { "rate-limited": 7, unreachable: 3 };
const longestWaitMs = 60_000;

/** How long to wait after `tries` failed tries, or null when another is pointless. */
export function retryDelay(failure: RequestFailure, tries: number, firstDelayMs: number): number | null {
  if (failure.timedOut || tries >= (maxTries[failure.kind] ?? 1)) return null;
  const asked = failure.retryAfterMs ?? 0;
  return asked > longestWaitMs ? null : Math.max(asked, firstDelayMs * 2 ** (tries - 1));
}

/** The SDK's retries sleep through an abort and repeat requests that failed for lack of money. */
export async function withRetries<Value>(
  send: () => Promise<RequestResult<Value>>,
  firstDelayMs: number,
  signal: AbortSignal,
  onWait: (wait: RetryWait) => void,
): Promise<RequestResult<Value>> {
  for (let tries = 1; ; tries++) {
    const result = await send();
    if (result.ok) return result;
    const { failure } = result;
    const delay = retryDelay(failure, tries, firstDelayMs);
    if (delay === null) return result;
    // Tasks that run side by side meet a limit together, and should not return together.
    const ms = delay * (1 + Math.random() / 4);
    onWait({ failure, tries, limit: maxTries[failure.kind] ?? 1, ms });
    await sleep(ms, undefined, { signal }).catch(() => signal.throwIfAborted());
  }
}

/** What to change when a refusal matches `pattern`, and what to tell the operator if that helps. */
type ParameterFallback = { pattern: RegExp; change: Partial<OptionalParameters>; warning?: string };

const fallbacks: ParameterFallback[] = [
  {
    pattern: /invalid_encrypted_content|encrypted content.*could not be|items are not persisted/i,
    change: { replayReasoning: false },
    warning: "cannot read back its own reasoning, so it goes on without. A gateway may be mixing accounts or regions.",
  },
  {
    pattern: /signature.*thinking|thinking.*(signature|cannot be modified|prefix)/is,
    change: { replayReasoning: false },
    warning: "does not take its own thinking back, so it goes on without.",
  },
  { pattern: /\binclude\b|encrypted.content|\badaptive\b/i, change: { askForReasoning: false } },
  { pattern: /prompt_cache_key|cache_control/, change: { cacheKey: false } },
  {
    pattern: /^(?=.*reasoning_effort).*v1\/responses/s,
    change: { effort: "none" },
    warning: "takes tools on Chat Completions only without reasoning. Set PLANFIRST_MODEL_API=responses to keep it.",
  },
  {
    pattern: /\breasoning(_effort)?\b|\bthinking\b|\beffort\b/i,
    change: { effort: undefined },
    warning: "refuses the value of PLANFIRST_REASONING_EFFORT, so it reasons as it does by default.",
  },
];

/** Tries again without each optional part that the server's refusal names. No request is made twice. */
export async function withFallbacks<Value>(
  wanted: OptionalParameters,
  send: (optional: OptionalParameters) => Promise<RequestResult<Value>>,
): Promise<{ result: RequestResult<Value>; optional: OptionalParameters; warnings: string[] }> {
  const tried: OptionalParameters[] = [];
  const warnings: string[] = [];
  let firstRefusal: RequestResult<Value> | undefined;

  for (let optional = wanted; ; ) {
    tried.push(optional);
    const result = await send(optional);
    const isRefused = !result.ok && ["refused", "no-tools"].includes(result.failure.kind);
    const named = isRefused ? fallbacks.filter(({ pattern }) => pattern.test(result.failure.words)) : [];
    if (named.length === 0) return { result, optional, warnings };

    // The first refusal explains the problem. Later ones only say that the way around it is closed too.
    firstRefusal ??= result;
    const next = named.find(({ change }) => !tried.some((each) => isDeepStrictEqual(each, { ...optional, ...change })));
    if (!next) return { result: firstRefusal, optional, warnings };
    optional = { ...optional, ...next.change };
    if (next.warning) warnings.push(next.warning);
  }
}
