import type { ModelSettings } from "../config/model-settings.ts";
import { chatApi } from "./chat-api.ts";
import { connect } from "./connection.ts";
import { createModel, type Retry } from "./create-model.ts";
import { type Provider, toEndpoint } from "./endpoint.ts";
import type { Model, Models } from "./model.ts";
import { responsesApi } from "./responses-api.ts";

export type Patience = {
  /** The wait before the first retry. It doubles each time. */
  retryDelayMs: number;
  /** For one whole reply, from the request to the end of its body. */
  replyTimeoutMs: number;
  /** Hears of each wait, in place of `warn`. */
  onRetry(retry: Retry): void;
};

const apis = { responses: responsesApi, chat: chatApi };

/**
 * Sends nothing yet. Throws a `ModelError` if the key or URL is malformed. `warn` hears of every wait before a retry,
 * and each other message once.
 */
export function createModels(
  settings: ModelSettings,
  warn: (message: string) => void,
  { retryDelayMs = 1000, replyTimeoutMs = 15 * 60_000, onRetry = ({ notice }) => warn(notice) }: Partial<Patience> = {},
): Models {
  const endpoint = toEndpoint(settings.baseUrl);
  const { provider } = endpoint;
  const shared = {
    provider,
    // The current models of these two refuse tools on Chat Completions, which is all that most others serve.
    api: apis[settings.api ?? (provider === "openai" || provider === "azure" ? "responses" : "chat")],
    connection: connect(endpoint, settings.apiKey.trim(), replyTimeoutMs),
    contextTokens: settings.contextTokens ?? (provider === "ollama" ? 64_000 : 128_000),
    effort: settings.reasoningEffort,
    retryDelayMs,
    warn: onceEach(warn),
    onRetry,
  };
  const caution = cautionAbout(provider, settings);
  if (caution) warn(caution);

  const named = (name: string, ownVariable: string): Model =>
    createModel({ ...shared, name, variable: name === settings.model ? "PLANFIRST_MODEL" : ownVariable });
  const planner = named(settings.planner, "PLANFIRST_PLANNER_MODEL");
  if (settings.implementer === settings.planner) return { planner, implementer: planner };
  return { planner, implementer: named(settings.implementer, "PLANFIRST_IMPLEMENTER_MODEL") };
}

function cautionAbout(provider: Provider, { contextTokens }: ModelSettings): string | null {
  if (provider === "anthropic") {
    return "Anthropic's OpenAI-compatible API caches no prompts, so every step pays for the whole conversation again, and a run can cost several times as much. It also ignores PLANFIRST_REASONING_EFFORT.";
  }
  if (provider === "ollama" && (contextTokens ?? 0) < 64_000) {
    return "Ollama silently drops input beyond its context window, which may be as small as 4096 tokens. Start it with OLLAMA_CONTEXT_LENGTH=64000 or more, and set PLANFIRST_CONTEXT_TOKENS to the same.";
  }
  return null;
}

function onceEach(warn: (message: string) => void): (message: string) => void {
  const said = new Set<string>();
  return (message) => {
    if (!said.has(message)) warn(message);
    said.add(message);
  };
}
