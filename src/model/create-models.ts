import type { ModelSettings } from "../config/model-settings.ts";
import type { ModelApi, OptionalParameters, ParsedReply } from "./api.ts";
import { chatApi } from "./chat-api.ts";
import { connect, type ModelConnection, type Provider, toEndpoint } from "./connection.ts";
import { toModelError } from "./failure.ts";
import type { Model, ModelError, ModelRequest, Models } from "./model.ts";
import { responsesApi } from "./responses-api.ts";
import { type RequestResult, type Wait, withFallbacks, withRetries } from "./retry.ts";

export type RetryOptions = {
  /** The wait before the first retry. It doubles each time. */
  retryDelayMs: number;
  /** For one whole reply, from the request to the end of its body. */
  replyTimeoutMs: number;
  /** Hears of each wait, in place of `warn`. */
  onRetry(retry: ModelRetry): void;
};

const apis = { responses: responsesApi, chat: chatApi };

/**
 * Sends nothing yet. Throws a `ModelError` if the key or URL is malformed. `warn` hears of every wait before a retry,
 * and each other message once.
 */
export function createModels(
  settings: ModelSettings,
  warn: (message: string) => void,
  {
    retryDelayMs = 1000,
    replyTimeoutMs = 15 * 60_000,
    onRetry = ({ notice }) => warn(notice),
  }: Partial<RetryOptions> = {},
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

/** A failed try that another will follow. `notice` tells a person so. */
export type ModelRetry = { model: string; error: ModelError; notice: string };

type ModelParts = {
  name: string;
  /** The variable that gave the name. */
  variable: string;
  contextTokens: number;
  effort: string | undefined;
  api: ModelApi;
  provider: Provider;
  connection: ModelConnection;
  retryDelayMs: number;
  warn(message: string): void;
  onRetry(retry: ModelRetry): void;
};

export function createModel(parts: ModelParts): Model {
  const { name, variable, contextTokens, api, provider, connection, retryDelayMs, warn } = parts;
  const { host, secrets } = connection;
  const target = { host, secrets, model: name, variable, api: api.name };
  // What the server last accepted, so that a refused parameter costs one request in all.
  let accepted: OptionalParameters = { ...api.optional, effort: parts.effort };

  async function send(
    request: ModelRequest,
    optional: OptionalParameters,
    signal: AbortSignal,
  ): Promise<RequestResult<ParsedReply>> {
    const apiRequest = { model: name, request, optional };
    const sent = await connection.send((client, signal) => api.post(client, apiRequest, signal), signal);
    const read = sent.ok ? api.read(sent.value, request) : sent;
    if (!read.ok || !seemsDropped(request, read.value.usage.input)) return read;

    if (provider === "ollama" || read.value.fingerprint === "fp_ollama") {
      const words = `Ollama read only ${read.value.usage.input} tokens of it; set OLLAMA_CONTEXT_LENGTH to 64000 or more`;
      return { ok: false, failure: { kind: "overflow", words } };
    }
    // Other servers may just count in their own way, leaving out what they had cached.
    warn(
      `${host} counts far fewer tokens than it is sent. If it drops what does not fit, enlarge its context window (OLLAMA_CONTEXT_LENGTH on Ollama).`,
    );
    return read;
  }

  function announce({ failure, tries, limit, ms }: Wait): void {
    const error = toModelError(failure, target);
    const notice = `${error.problem} That was try ${tries} of ${limit}; the next is in ${Math.round(ms / 1000)} s.`;
    parts.onRetry({ model: name, error, notice });
  }

  return {
    name,
    contextTokens,
    async reply(request, signal) {
      const wanted = accepted;
      const { result, optional, warnings } = await withFallbacks(wanted, (optional) =>
        withRetries(() => send(request, optional, signal), retryDelayMs, signal, announce),
      );
      if (!result.ok) throw toModelError(result.failure, target);
      // A slower request that conceded nothing must not undo what another has learnt meanwhile.
      if (optional !== wanted) accepted = optional;
      for (const warning of warnings) warn(`"${name}" at ${host} ${warning}`);
      return { reply: result.value.reply, usage: result.value.usage };
    },
  };
}

// Prose takes a token for about four characters, and code for fewer.
const maxCharsPerToken = 6;
// No server's window is so small that it would cut a shorter request.
const shortestCutChars = 12_000;

/** Whether a server counted far fewer tokens than it was sent, which is the only sign that it dropped some. */
export function seemsDropped({ system, messages, tools }: ModelRequest, countedTokens: number): boolean {
  const texts = [
    system,
    ...tools.map(({ description }) => description),
    ...messages.flatMap((each) => (each.role === "assistant" ? [each.text, JSON.stringify(each.calls)] : each.text)),
  ];
  const tokensAllow = Math.max(countedTokens * maxCharsPerToken, shortestCutChars);
  if (countedTokens === 0 || lengthOf(texts) <= tokensAllow) return false;
  // A run of one character, such as indentation or a rule, can be a single token.
  return lengthOf(texts.map((text) => text.replace(/(.)(?=\1)/gs, ""))) > tokensAllow;
}

function lengthOf(texts: string[]): number {
  return texts.reduce((sum, text) => sum + text.length, 0);
}
