import type { Usage } from "../core/usage.ts";
import { readChatReply } from "./chat-reply.ts";
import { toChatRequest } from "./chat-request.ts";
import { connect } from "./connection.ts";
import { toModelError } from "./failure.ts";
import type { Model, ModelRequest, Reply } from "./model.ts";
import { type Attempt, withRetries } from "./retry.ts";

export type ChatModelOptions = {
  apiKey: string;
  /** OpenAI's own, unless given. */
  baseUrl?: string;
  model: string;
  contextTokens?: number;
  /** The wait before the first retry. It doubles each time. */
  retryDelayMs?: number;
};

/** A model behind the Chat Completions API. Throws a `ModelError` at once if the key or URL is malformed. */
export function createChatModel({
  apiKey,
  baseUrl,
  model,
  contextTokens = 128_000,
  retryDelayMs = 1000,
}: ChatModelOptions): Model {
  const { host, secrets, send } = connect(apiKey.trim(), baseUrl);
  // Some models take tools on this API only with reasoning turned off, and say so in their refusal.
  let needsReasoningOff = false;

  async function attempt(
    request: ModelRequest,
    signal: AbortSignal,
    reasoningOff = needsReasoningOff,
  ): Promise<Attempt<{ reply: Reply; usage: Usage }>> {
    const body = { ...toChatRequest(model, request), ...(reasoningOff && { reasoning_effort: "none" as const }) };
    const sent = await send((client, signal) => client.chat.completions.create(body, { signal }), signal);
    if (sent.ok) {
      needsReasoningOff ||= reasoningOff;
      return readChatReply(sent.value, request);
    }
    const blamesReasoning = sent.failure.kind === "no-tools" && sent.failure.words.includes("reasoning_effort");
    if (reasoningOff || !blamesReasoning) return sent;
    const again = await attempt(request, signal, true);
    // The first refusal explains the problem. The second only says that "none" is not allowed.
    return !again.ok && again.failure.kind === "no-tools" ? sent : again;
  }

  return {
    name: model,
    contextTokens,
    async reply(request, signal) {
      const result = await withRetries(() => attempt(request, signal), retryDelayMs, signal);
      if (!result.ok) throw toModelError(result.failure, { host, model, secrets });
      return result.value;
    },
  };
}
