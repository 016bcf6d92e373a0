import { isDeepStrictEqual } from "node:util";
import type { Extras } from "./api.ts";
import type { Failure } from "./failure.ts";
import type { Attempt } from "./retry.ts";

/** What to change when a refusal has this sign, and how to say that afterwards. */
type Concession = { sign: RegExp; change: Extras; warning?: string };

const concessions: Concession[] = [
  {
    sign: /invalid_encrypted_content|encrypted content.*could not be|items are not persisted/i,
    change: { replayReasoning: false },
    warning: "cannot read back its own reasoning, so it goes on without. A gateway may be mixing accounts or regions.",
  },
  { sign: /\binclude\b|encrypted.content/i, change: { askForReasoning: false } },
  { sign: /prompt_cache_key/, change: { cacheKey: false } },
  {
    sign: /^(?=.*reasoning_effort).*v1\/responses/s,
    change: { effort: "none" },
    warning: "takes tools on Chat Completions only without reasoning. Set PLANFIRST_MODEL_API=responses to keep it.",
  },
  {
    sign: /\breasoning(_effort)?\b|\bthinking\b/i,
    change: { effort: undefined },
    warning: "refuses the value of PLANFIRST_REASONING_EFFORT, so it reasons as it does by default.",
  },
];

type Conceded<Value> = { result: Attempt<Value>; extras: Extras; warnings: string[] };

/** Tries again without each optional part that the server's refusal names. No request is made twice. */
export async function withConcessions<Value>(
  wanted: Extras,
  attempt: (extras: Extras) => Promise<Attempt<Value>>,
): Promise<Conceded<Value>> {
  const tried: Extras[] = [];
  const warnings: string[] = [];
  let firstRefusal: Attempt<Value> | undefined;

  for (let extras = wanted; ; ) {
    tried.push(extras);
    const result = await attempt(extras);
    const named = result.ok ? [] : namedIn(result.failure);
    if (named.length === 0) return { result, extras, warnings };

    // The first refusal explains the problem. Later ones only say that the way around it is closed too.
    firstRefusal ??= result;
    const next = named.find(({ change }) => !tried.some((each) => isSame(each, { ...extras, ...change })));
    if (!next) return { result: firstRefusal, extras, warnings };
    extras = { ...extras, ...next.change };
    if (next.warning) warnings.push(next.warning);
  }
}

function namedIn({ kind, words }: Failure): Concession[] {
  return kind === "refused" || kind === "no-tools" ? concessions.filter(({ sign }) => sign.test(words)) : [];
}

function isSame(one: Extras, other: Extras): boolean {
  const sent = (extras: Extras): object => Object.fromEntries(Object.entries(extras).filter(([, value]) => value));
  return isDeepStrictEqual(sent(one), sent(other));
}
