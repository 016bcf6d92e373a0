import type { Api } from "./api.ts";
import type { Failure } from "./failure.ts";
import { ModelError, type ModelErrorKind } from "./model.ts";
import { redact } from "./redact.ts";

/** `variable` is the one that named the model. */
export type Target = { host: string; model: string; variable: string; api: Api["name"]; secrets: readonly string[] };

const longestQuote = 400;

const restart = "A running planfirst server takes a changed variable only after a restart.";

export function toModelError(failure: Failure, { host, model, variable, api, secrets }: Target): ModelError {
  const { kind, words } = failure;
  const safe = redact(words, secrets).replace(/\s+/g, " ");
  const quote = safe.length > longestQuote ? `${safe.slice(0, longestQuote)}…` : safe;
  const orChat = api === "Responses" ? " For a server without the Responses API, set PLANFIRST_MODEL_API=chat." : "";
  const enableTools = /v1\/responses/.test(words)
    ? "Set PLANFIRST_MODEL_API=responses"
    : "Enable tool calls on the server";
  const explanations: Record<ModelErrorKind, [problem: string, fix?: string]> = {
    "wrong-key": [
      `${host} did not accept the API key.`,
      `Set OPENAI_API_KEY to a valid key for that server. ${restart}`,
    ],
    "no-money": [
      `The account at ${host} has no credit left, or has used up its quota.`,
      "Add credit or raise its spending limit.",
    ],
    forbidden: [
      `${host} denies access to "${model}" (${quote}).`,
      "Check what the key in OPENAI_API_KEY may do, and from where.",
    ],
    "unknown-model": [
      `${host} does not offer the model "${model}" (${quote}).`,
      `Check ${variable}, the key's access to that model, and OPENAI_BASE_URL, which usually ends in /v1.${orChat} ${restart}`,
    ],
    unreachable: [
      `${host} gave no usable reply (${quote}).`,
      "Check OPENAI_BASE_URL and that the server is up, then try again.",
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
  return new ModelError(kind, ...explanations[kind]);
}
