import type { ModelSettings } from "../config/model-settings.ts";
import type { OptionalParameters, ParsedReply } from "./api.ts";
import { chatApi } from "./chat-api.ts";
import { connect } from "./connection.ts";
import { type RequestResult, toModelError } from "./failure.ts";
import { type Model, ModelError, type ModelRequest, type Models } from "./model.ts";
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
  "Anthropic's OpenAI-compatible API caches no prompts, so every step pays for the whole conversation again, and a run can cost several times as much. It also ignores PLANFIRST_REASONING_EFFORT.";
const ollamaCaution =
  "Ollama silently drops input beyond its context window, which may be as small as 4096 tokens. Start it with OLLAMA_CONTEXT_LENGTH=64000 or more, and set PLANFIRST_CONTEXT_TOKENS to the same.";

/**
 * Sends nothing yet. Throws a `ModelError` if the key or URL is malformed. `warn` hears of every wait before a retry,
 * and each other message once.
 */
export function createModels(
  settings: ModelSettings,
  warn: (message: string) => void,
  { retryDelayMs = 1000, replyTimeoutMs = 15 * 60_000, onRetry }: RetryOptions = {},
): Models {
  const { provider, host, secrets, post } = connect(settings.baseUrl, settings.apiKey.trim(), replyTimeoutMs);
  // The current models of these two refuse tools on Chat Completions, which is all that most others serve.
  const apiName = settings.api ?? (provider === "openai" || provider === "azure" ? "responses" : "chat");
  const api = apiName === "responses" ? responsesApi : chatApi;
  const warned = new Set<string>();

  function warnOnce(message: string): void {
    if (!warned.has(message)) warn(message);
    warned.add(message);
  }

  async function send(request: ModelRequest, body: object, signal: AbortSignal): Promise<RequestResult<ParsedReply>> {
    const sent = await post(api.path, body, signal);
    const read = sent.ok ? api.read(sent.value, request) : sent;
    if (!read.ok || !seemsDropped(request, read.value.usage.input)) return read;

    if (provider === "ollama" || read.value.fingerprint === "fp_ollama") {
      const words = `Ollama read only ${read.value.usage.input} tokens of it; set OLLAMA_CONTEXT_LENGTH to 64000 or more`;
      return { ok: false, failure: { kind: "overflow", words } };
    }
    // Other servers may just count in their own way, leaving out what they had cached.
    warnOnce(
      `${host} counts far fewer tokens than it is sent. If it drops what does not fit, enlarge its context window (OLLAMA_CONTEXT_LENGTH on Ollama).`,
    );
    return read;
  }

  function createModel(name: string, roleVariable: string): Model {
    const variable = name === settings.model ? "PLANFIRST_MODEL" : roleVariable;
    const target = { host, secrets, model: name, variable, api: api.name };
    // What the server last accepted, so that a refused parameter costs one request in all.
    let accepted: OptionalParameters = { ...api.optional, effort: settings.reasoningEffort || undefined };

    function announce({ failure, tries, limit, ms }: RetryWait): void {
      const error = toModelError(failure, target);
      if (onRetry) onRetry({ model: name, error });
      else warn(`${error.problem} That was try ${tries} of ${limit}; the next is in ${Math.round(ms / 1000)} s.`);
    }

    return {
      name,
      contextTokens: settings.contextTokens ?? (provider === "ollama" ? 64_000 : 128_000),
      async reply(request, signal) {
        const wanted = accepted;
        const { result, optional, warnings } = await withFallbacks(wanted, (optional) =>
          withRetries(() => send(request, api.toBody(name, request, optional), signal), retryDelayMs, signal, announce),
        );
        if (!result.ok) throw toModelError(result.failure, target);
        // A slower request that needed no fallback must not undo what another has learnt meanwhile.
        if (optional !== wanted) accepted = optional;
        for (const warning of warnings) warnOnce(`"${name}" at ${host} ${warning}`);
        return { reply: result.value.reply, usage: result.value.usage };
      },
    };
  }

  if (provider === "anthropic") warn(anthropicCaution);
  if (provider === "ollama" && (settings.contextTokens ?? 0) < 64_000) warn(ollamaCaution);
  const planner = createModel(settings.planner, "PLANFIRST_PLANNER_MODEL");
  if (settings.implementer === settings.planner) return { planner, implementer: planner };
  return { planner, implementer: createModel(settings.implementer, "PLANFIRST_IMPLEMENTER_MODEL") };
}

// Prose takes a token for about four characters, and code for fewer.
const maxCharsPerToken = 6;
// No server's window is so small that it would cut a shorter request.
const shortestCutChars = 12_000;

/** Whether a server counted far fewer tokens than it was sent, which is the only sign that it dropped some. */
function seemsDropped({ system, messages, tools }: ModelRequest, countedTokens: number): boolean {
  const texts = [
    system,
    ...tools.map(({ description }) => description),
    ...messages.flatMap((each) => (each.role === "assistant" ? [each.text, JSON.stringify(each.calls)] : each.text)),
  ];
  // A run of one character, such as indentation or a rule, can be a single token.
  const chars = texts.join("").replace(/(.)(?=\1)/gs, "").length;
  return countedTokens > 0 && chars > Math.max(countedTokens * maxCharsPerToken, shortestCutChars);
}

type ModelCheck = { kind: "works" } | { kind: "fails"; problem: string; fix: string | null };

const trial: ModelRequest = {
  system: "You are being checked for your use of tools. Answer with a tool call, not with text.",
  messages: [{ role: "user", text: 'Call the tool "echo" with the text "ready".' }],
  tools: [
    {
      name: "echo",
      description: "Repeats a text.",
      parameters: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
    },
  ],
};

/** Asks for one real tool call, which costs a few hundred tokens. Rejects only with the signal's reason. */
export async function checkModel(model: Model, signal: AbortSignal): Promise<ModelCheck> {
  try {
    const { reply } = await model.reply(trial, signal);
    if (reply.calls.some(({ input }) => input !== null)) return { kind: "works" };
    const did = reply.calls.length > 0 ? "called a tool with broken arguments" : "answered without calling a tool";
    const fix = "Choose a model that is trained for tools, and on your own server enable its tool-call parser.";
    return { kind: "fails", problem: `"${model.name}" ${did}.`, fix };
  } catch (error) {
    if (error instanceof ModelError) return { kind: "fails", problem: error.problem, fix: error.fix };
    throw error;
  }
}
