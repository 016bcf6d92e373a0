import { z } from "zod";
import { parseJsonAs } from "../text/json.ts";
import { ModelError, type ModelErrorKind } from "./model.ts";

/** A request that gave no reply. `words` come from outside, and may hold secrets. */
export type RequestFailure = {
  kind: ModelErrorKind;
  words: string;
  retryAfterMs?: number;
  timedOut?: boolean;
  /** Of an overflow: it is the account's limit for a minute that is too small, and not the model's window. */
  aboveRateLimit?: boolean;
};

export type RequestResult<Value> = { ok: true; value: Value } | { ok: false; failure: RequestFailure };

export const timedOut: RequestFailure = { kind: "unreachable", words: "timed out", timedOut: true };

export const filtered: RequestFailure = { kind: "refused", words: "a content filter stopped the reply" };

const optionalText = z.coerce.string().nullish();
// OpenRouter says only "Provider returned error", and has the provider's own words here.
const metadata = z.object({ raw: z.string() }).optional().catch(undefined);
const details = z.object({
  message: z.string(),
  code: optionalText,
  type: optionalText,
  param: optionalText,
  metadata,
});
const sentence = z.string().transform((message): z.infer<typeof details> => ({ message }));
const envelope = z.object({ error: z.union([details, sentence]) }).transform(({ error }) => error);
// Gemini wraps the usual envelope in an array; vLLM leaves it out.
const errorBody = z.union([envelope, z.tuple([envelope], z.unknown()).transform(([first]) => first), details]);

const noMoney =
  /insufficient_quota|credit_balance_exhausted|_spend_limit_exceeded|billing_hard_limit|credit balance is too low|key limit exceeded|specified API usage limits/i;
const wrongKey = /invalid_api_key|api key not valid|valid api key|incorrect api key/i;
const overflow =
  /context_length_exceeded|context window|configured limit|maximum context length|prompt is too long|input token count|available context size/i;
// A server that lacks the path /v1/responses quotes it too, after the method.
const noTools = /(?<!POST\W+)v1\/responses|tool-call-parser|enable-auto-tool-choice|--jinja|support tool/i;
const unknownModel = /model_not_found|not a valid model|invalid model|unknown.model|model\b.{0,100}\bnot exist/i;
// llama.cpp says so with a 500, and OpenRouter with a 404.
const noImages = /image input|support images?\b|multimodal/i;
const refused = /invalid_prompt|_policy|content_filter|moderation|items are not persisted/i;

/** Whether the server failed only because it could not read the tool call that its model wrote. */
export function isMalformedCall({ words }: RequestFailure): boolean {
  return /(error parsing|failed to parse) tool call|failed to call a function/i.test(words);
}

/** Reads an error reply. Servers agree on neither status nor code, so their words count too. */
export function readFailure(status: number, body: string): RequestFailure {
  const { code, type, param, metadata, ...own } = parseJsonAs(errorBody, body) ?? { message: body };
  const message = metadata ? `${own.message}: ${metadata.raw}` : own.message;
  // For a failure inside a 200, OpenRouter gives the real status as its code, and the Responses API a name.
  const statusInBody = code === "rate_limit_exceeded" ? 429 : Number(code) || 502;
  const realStatus = status < 300 ? statusInBody : status;
  const kind = classify(realStatus, [code, type, param, message].join(" "));
  const aboveRateLimit = kind === "overflow" && (realStatus === 429 || /tokens per min/i.test(message));
  const isWebPage = /^\s*</.test(message);
  const said = isWebPage ? "a web page" : message.trim() || "an empty reply";
  return { kind, words: `HTTP ${status}${param ? ` for ${param}` : ""}: ${said}`, aboveRateLimit };
}

function classify(status: number, text: string): ModelErrorKind {
  if (status === 402 || noMoney.test(text)) return "no-money";
  if (status === 401 || wrongKey.test(text)) return "wrong-key";
  // Waiting cannot help a request that alone exceeds the limit for a minute; shrinking it can.
  if (status === 429) return /request too large/i.test(text) ? "overflow" : "rate-limited";
  if (status === 413 || overflow.test(text)) return "overflow";
  if (refused.test(text) || noImages.test(text)) return "refused";
  if (noTools.test(text)) return "no-tools";
  if (status === 404 || unknownModel.test(text)) return "unknown-model";
  if (status === 403) return "forbidden";
  if (status === 408 || status === 409 || status >= 500) return "unreachable";
  return "refused";
}

/** `variable` is the one that named the model. `prefix` begins those of the key and the address. */
type RequestTarget = {
  host: string;
  model: string;
  variable: string;
  api: string;
  secrets: string[];
  prefix?: string;
};

const maxQuoteChars = 400;

export const NEEDS_RESTART = "A running planfirst server takes a changed variable only after a restart.";

export function toModelError(failure: RequestFailure, target: RequestTarget): ModelError {
  const { host, model, variable, api, secrets, prefix = "OPENAI" } = target;
  const { kind, words } = failure;
  const safe = redact(words, secrets).replace(/\s+/g, " ");
  const quote = safe.length > maxQuoteChars ? `${safe.slice(0, maxQuoteChars)}…` : safe;
  const orChat = api === "Responses" ? " For a server without the Responses API, set PLANFIRST_MODEL_API=chat." : "";
  const enableTools = /v1\/responses/.test(words)
    ? "Set PLANFIRST_MODEL_API=responses"
    : "Enable tool calls on the server";
  const explanations: Record<ModelErrorKind, [problem: string, fix?: string]> = {
    "wrong-key": [
      `${host} did not accept the API key.`,
      `Set ${prefix}_API_KEY to a valid key for that server. ${NEEDS_RESTART}`,
    ],
    "no-money": [
      `The account at ${host} has no credit left, or has used up its quota.`,
      "Add credit or raise its spending limit.",
    ],
    forbidden: [
      `${host} denies access to "${model}" (${quote}).`,
      `Check what the key in ${prefix}_API_KEY may do, and from where.`,
    ],
    "unknown-model": [
      `${host} does not offer the model "${model}" (${quote}).`,
      `Check ${variable}, the key's access to that model, and ${prefix}_BASE_URL, which usually ends in /v1.${orChat} ${NEEDS_RESTART}`,
    ],
    unreachable: [
      `${host} gave no usable reply (${quote}).`,
      `Check ${prefix}_BASE_URL and that the server is up, then try again.`,
    ],
    "rate-limited": [
      `${host} is limiting the rate of requests (${quote}).`,
      "Try again later, or raise the account's rate limit.",
    ],
    "no-tools": [
      `"${model}" at ${host} refuses tools on ${api} (${quote}).`,
      `${enableTools}, or set ${variable} to a model that accepts them.`,
    ],
    overflow: failure.aboveRateLimit
      ? [
          `One request to "${model}" is larger than the account at ${host} may send in a minute (${quote}).`,
          "Raise the account's rate limit, or use a model for which it is higher.",
        ]
      : [
          `The conversation is too long for "${model}" (${quote}).`,
          "Use a model with a larger context window, or split the work.",
        ],
    refused: [`"${model}" at ${host} refused the request (${quote}).`],
  };
  return Object.assign(new ModelError(kind, ...explanations[kind]), { retryAfterMs: failure.retryAfterMs ?? 0 });
}

const word = /[\w*…+~%-]+(?:\.+[\w*…+~%-]+)*/g;
const mask = /\*+|\.{2,}|…/;
const shortestEnd = 4;
const shortestMiddle = 8;

/** Hides secrets in a server's words. Servers also quote keys in part, as in `sk-ab***wxyz` or "ending in wxyz". */
export function redact(text: string, secrets: readonly string[]): string {
  return secrets.reduce((rest, secret) => {
    // A short stand-in key, such as "x" for a local server, must not be cut out of every word that holds it.
    const withoutWhole = secret.length >= shortestEnd ? rest.replaceAll(secret, "[hidden]") : rest;
    return withoutWhole.replace(word, (found) => (reveals(found, secret) ? "[hidden]" : found));
  }, text);
}

function reveals(found: string, secret: string): boolean {
  if (found === secret) return true;
  const isEnd = (piece: string): boolean => secret.startsWith(piece) || secret.endsWith(piece);
  if (found.split(mask).some((piece) => piece.length >= shortestEnd && isEnd(piece))) return true;
  for (let at = 0; at + shortestMiddle <= secret.length; at++) {
    if (found.includes(secret.slice(at, at + shortestMiddle))) return true;
  }
  return false;
}
