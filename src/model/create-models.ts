import type { ModelSettings } from "../config/model-settings.ts";
import { noUsage } from "../run/usage.ts";
import type { ModelApi, OptionalParameters, ParsedReply } from "./api.ts";
import { lookUpModel, pricingOf } from "./catalogue.ts";
import { chatApi } from "./chat-api.ts";
import { type Endpoint, endpointOf, throughAnthropicSdk, throughOpenAiSdk } from "./connection.ts";
import { countedTooFew, grewTooLittle } from "./dropped-input.ts";
import { isMalformedCall, type RequestResult, toModelError } from "./failure.ts";
import { messagesApi } from "./messages-api.ts";
import type { Model, ModelError, ModelReply, ModelRequest, Models } from "./model.ts";
import { responsesApi } from "./responses-api.ts";
import { type RetryWait, withFallbacks, withRetries } from "./retry.ts";

export type RetryOptions = {
  /** The wait before the first retry. It doubles each time. */
  retryDelayMs?: number;
  /** For one whole reply, from the request to the end of its body. */
  replyTimeoutMs?: number;
  /** Hears of each failed try that another will follow, in place of `warn`. */
  onRetry?(retry: { model: string; error: ModelError }): void;
};

const anthropicCaution =
  "Anthropic's OpenAI-compatible API caches no prompts, so every step pays for the whole conversation again, and a run can cost several times as much. It also ignores PLANFIRST_REASONING_EFFORT. Unset PLANFIRST_MODEL_API to use Anthropic's own API.";
const ollamaCaution =
  "Ollama silently drops input beyond its context window, which may be as small as 4096 tokens. Start it with OLLAMA_CONTEXT_LENGTH=64000 or more, and set PLANFIRST_CONTEXT_TOKENS to the same.";

const apis = { chat: chatApi, responses: responsesApi, anthropic: messagesApi };

/** The current models of OpenAI and Azure refuse tools on Chat Completions, which is all that most others serve. */
const usualApi: Record<Endpoint["provider"], ModelApi> = {
  openai: responsesApi,
  azure: responsesApi,
  anthropic: messagesApi,
  ollama: chatApi,
  other: chatApi,
};

/**
 * Sends nothing yet. Throws a `ModelError` if the key or URL is malformed. `warn` hears of every wait before a retry,
 * and each other message once.
 */
export function createModels(
  settings: ModelSettings,
  warn: (message: string) => void,
  { retryDelayMs = 1000, replyTimeoutMs = 15 * 60_000, onRetry }: RetryOptions = {},
): Models {
  const endpoint = endpointOf(settings);
  const { provider, url } = endpoint;
  const { host } = url;
  const secrets = [endpoint.apiKey, ...url.searchParams.values()];
  const api = settings.api ? apis[settings.api] : usualApi[provider];
  const post =
    api === messagesApi
      ? throughAnthropicSdk(endpoint, replyTimeoutMs)
      : throughOpenAiSdk(endpoint, api.path, replyTimeoutMs);
  const warned = new Set<string>();

  function warnOnce(message: string): void {
    if (!warned.has(message)) warn(message);
    warned.add(message);
  }

  async function send(request: ModelRequest, body: object, signal: AbortSignal): Promise<RequestResult<ParsedReply>> {
    const sent = await post(body, signal);
    const read = sent.ok ? api.read(sent.value, request) : sent;
    if (!read.ok) {
      const reply: ModelReply = {
        role: "assistant",
        text: "",
        calls: [],
        cutOff: false,
        malformed: true,
        echo: api.emptyEcho,
      };
      return isMalformedCall(read.failure) ? { ok: true, value: { reply, usage: noUsage, cacheWrites: 0 } } : read;
    }

    const { input } = read.value.usage;
    const isOllama = provider === "ollama" || read.value.fingerprint === "fp_ollama";
    if (isOllama && (countedTooFew(request, input) || grewTooLittle(request, input))) {
      const words = `Ollama read only ${input} tokens of it; set OLLAMA_CONTEXT_LENGTH to 64000 or more`;
      return { ok: false, failure: { kind: "overflow", words } };
    }
    if (!countedTooFew(request, input)) return read;
    // Other servers may just count in their own way, leaving out what they had cached.
    warnOnce(
      `${host} counts far fewer tokens than it is sent. If it drops what does not fit, enlarge its context window (OLLAMA_CONTEXT_LENGTH on Ollama).`,
    );
    return read;
  }

  function createModel(name: string, roleVariable: string): Model {
    const variable = name === settings.model ? "PLANFIRST_MODEL" : roleVariable;
    const target = { host, secrets, model: name, variable, api: api.name };
    const facts = lookUpModel(name, url.origin + url.pathname);
    const { isPriced, bill } = pricingOf(name, endpoint);
    // What the server last accepted, so that a refused parameter costs one request in all.
    let accepted: OptionalParameters = { ...api.optional, effort: settings.reasoningEffort || undefined };

    function announce({ failure, tries, limit, ms }: RetryWait): void {
      const error = toModelError(failure, target);
      if (onRetry) onRetry({ model: name, error });
      else warn(`${error.problem} That was try ${tries} of ${limit}; the next is in ${Math.round(ms / 1000)} s.`);
    }

    return {
      name,
      api: api.name,
      isPriced,
      contextTokens: settings.contextTokens ?? (provider === "ollama" ? 64_000 : facts.contextTokens),
      async reply(request, signal) {
        const wanted = accepted;
        const { result, optional, warnings } = await withFallbacks(wanted, (optional) =>
          withRetries(() => send(request, api.toBody(name, request, optional), signal), retryDelayMs, signal, announce),
        );
        if (!result.ok) throw toModelError(result.failure, target);
        // A slower request that needed no fallback must not undo what another has learnt meanwhile.
        if (optional !== wanted) accepted = optional;
        for (const warning of warnings) warnOnce(`"${name}" at ${host} ${warning}`);
        const { reply, usage, cacheWrites } = result.value;
        return { reply: { ...reply, inputTokens: usage.input }, usage: bill(usage, cacheWrites) };
      },
    };
  }

  if (provider === "anthropic" && api !== messagesApi) warn(anthropicCaution);
  if (provider === "ollama" && (settings.contextTokens ?? 0) < 64_000) warn(ollamaCaution);
  const planner = createModel(settings.planner, "PLANFIRST_PLANNER_MODEL");
  if (settings.implementer === settings.planner) return { planner, implementer: planner };
  return { planner, implementer: createModel(settings.implementer, "PLANFIRST_IMPLEMENTER_MODEL") };
}
