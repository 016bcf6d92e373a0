import { z } from "zod";
import { parseJson } from "./json.ts";
import type { ModelErrorKind } from "./model.ts";

/** A request that gave no reply. `words` come from outside, and may hold secrets. */
export type Failure = {
  kind: ModelErrorKind;
  words: string;
  retryAfterMs?: number;
  /** Of an overflow: it is the account's limit for a minute that is too small, and not the model's window. */
  aboveRateLimit?: boolean;
};

export const filtered: Failure = { kind: "refused", words: "a content filter stopped the reply" };

const optionalText = z.coerce.string().nullish();
const details = z.object({ message: z.string(), code: optionalText, type: optionalText, param: optionalText });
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
const refused = /invalid_prompt|_policy|content_filter|moderation|items are not persisted/i;

/** Reads an error reply. Servers agree on neither status nor code, so their words count too. */
export function readFailure(status: number, body: string): Failure {
  const { message, code, type, param } = errorBody.safeParse(parseJson(body)).data ?? { message: body };
  const realStatus = status < 300 ? statusWithin(code) : status;
  const kind = classify(realStatus, [code, type, param, message].join(" "));
  const aboveRateLimit = kind === "overflow" && (realStatus === 429 || /tokens per min/i.test(message));
  const isWebPage = /^\s*</.test(message);
  const said = isWebPage ? "a web page" : message.trim() || "an empty reply";
  return { kind, words: `HTTP ${status}${param ? ` for ${param}` : ""}: ${said}`, aboveRateLimit };
}

/** A failure inside a 200. OpenRouter gives the real status as its code, and the Responses API a name. */
function statusWithin(code: string | null | undefined): number {
  return code === "rate_limit_exceeded" ? 429 : Number(code) || 502;
}

function classify(status: number, signs: string): ModelErrorKind {
  if (status === 402 || noMoney.test(signs)) return "no-money";
  if (status === 401 || wrongKey.test(signs)) return "wrong-key";
  // Waiting cannot help a request that alone exceeds the limit for a minute; shrinking it can.
  if (status === 429) return /request too large/i.test(signs) ? "overflow" : "rate-limited";
  if (status === 413 || overflow.test(signs)) return "overflow";
  if (refused.test(signs)) return "refused";
  if (noTools.test(signs)) return "no-tools";
  if (status === 404 || unknownModel.test(signs)) return "unknown-model";
  if (status === 403) return "forbidden";
  if (status === 408 || status === 409 || status >= 500) return "unreachable";
  return "refused";
}
