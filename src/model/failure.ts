import { z } from "zod";
import { parseJson } from "./json.ts";
import { ModelError, type ModelErrorKind } from "./model.ts";
import { redact } from "./redact.ts";

/** A request that gave no reply. `words` come from outside, and may hold secrets. */
export type Failure = { kind: ModelErrorKind; words: string; retryAfterMs?: number };

const optionalText = z.coerce.string().nullish();
const details = z.object({ message: z.string(), code: optionalText, type: optionalText, param: optionalText });
const sentence = z.string().transform((message): z.infer<typeof details> => ({ message }));
const envelope = z.object({ error: z.union([details, sentence]) }).transform(({ error }) => error);
// Gemini wraps the usual envelope in an array; vLLM leaves it out.
const errorBody = z.union([envelope, z.tuple([envelope], z.unknown()).transform(([first]) => first), details]);

const noMoney =
  /insufficient_quota|credit_balance_exhausted|_spend_limit_exceeded|billing_hard_limit|credit balance is too low/i;
const wrongKey = /invalid_api_key|api key not valid|valid api key|incorrect api key/i;
const overflow =
  /context_length_exceeded|context window|configured limit|maximum context length|prompt is too long|input token count|available context size/i;
const noTools = /v1\/responses|reasoning_effort|tool-call-parser|enable-auto-tool-choice|not support tools/i;
const unknownModel = /model_not_found|not a valid model|invalid model/i;

/** Reads an error reply. Servers agree on neither status nor code, so their words count too. */
export function readFailure(status: number, body: string): Failure {
  const { message, code, type, param } = errorBody.safeParse(parseJson(body)).data ?? { message: body };
  // OpenRouter reports a provider's failure inside a 200, with the real status as its code.
  const realStatus = status < 300 ? Number(code) || 502 : status;
  const kind = classify(realStatus, [code, type, param, message].join(" "));
  const isWebPage = /^\s*</.test(message);
  const said = isWebPage ? "a web page" : message.trim() || "an empty reply";
  return { kind, words: `HTTP ${status}${param ? ` for ${param}` : ""}: ${said}` };
}

function classify(status: number, signs: string): ModelErrorKind {
  if (status === 402 || noMoney.test(signs)) return "no-money";
  if (status === 401 || wrongKey.test(signs)) return "wrong-key";
  // Waiting cannot help a request that alone exceeds the limit for a minute; shrinking it can.
  if (status === 429) return /request too large/i.test(signs) ? "overflow" : "rate-limited";
  if (status === 413 || overflow.test(signs)) return "overflow";
  if (noTools.test(signs)) return "no-tools";
  if (status === 404 || unknownModel.test(signs)) return "unknown-model";
  if (status === 408 || status === 409 || status >= 500) return "unreachable";
  return "refused";
}

export type Target = { host: string; model: string; secrets: readonly string[] };

const longestQuote = 400;

export function toModelError({ kind, words }: Failure, { host, model, secrets }: Target): ModelError {
  const safe = redact(words, secrets).replace(/\s+/g, " ");
  const quote = safe.length > longestQuote ? `${safe.slice(0, longestQuote)}…` : safe;
  const messages: Record<ModelErrorKind, string> = {
    "wrong-key": `${host} did not accept the API key. Set OPENAI_API_KEY to a valid key for that server.`,
    "no-money": `The account at ${host} has no credit left, or has reached its spending limit. Add credit or raise the limit.`,
    "unknown-model": `${host} does not offer the model "${model}" (${quote}). Check PLANFIRST_MODEL, the key's access to it, and OPENAI_BASE_URL, which usually ends in /v1.`,
    unreachable: `${host} gave no usable reply (${quote}). Check OPENAI_BASE_URL and that the server is up, then try again.`,
    "rate-limited": `${host} keeps limiting the rate of requests (${quote}). Try again later, or raise the account's rate limit.`,
    "no-tools": `"${model}" at ${host} refuses tools on Chat Completions (${quote}). Set PLANFIRST_MODEL to a model that accepts them, or enable them on the server.`,
    overflow: `The conversation is too long for "${model}" (${quote}). Use a model with a larger context window, or split the work.`,
    refused: `"${model}" at ${host} refused the request (${quote}).`,
  };
  return new ModelError(kind, messages[kind]);
}
