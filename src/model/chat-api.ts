import type {
  ChatCompletionAssistantMessageParam,
  ChatCompletionCreateParams,
  ChatCompletionMessageParam,
} from "openai/resources/chat/completions";
import type { ReasoningEffort } from "openai/resources/shared";
import { z } from "zod";
import { parseJsonAs } from "../text/json.ts";
import { cachedTokens, callRepairer, dataUrlOf, type ModelApi, specOf, tokenCount, withoutThinking } from "./api.ts";
import { filtered, readFailure } from "./failure.ts";
import type { Message, ModelReply } from "./model.ts";

const NO_REPLY = "(no reply)";

export const chatApi: ModelApi = {
  name: "Chat Completions",
  path: "/chat/completions",
  optional: { cacheKey: true, askForReasoning: false, replayReasoning: true },
  emptyEcho: { role: "assistant", content: NO_REPLY },

  /** Sends no temperature, output cap, `strict` or `tool_choice`: each is refused by some server or model. */
  toBody(model, request, optional): ChatCompletionCreateParams {
    const tools = request.tools.map((tool) => ({ type: "function" as const, function: specOf(tool) }));
    const isClaude = /claude/i.test(model);
    const messages = request.messages.map((message) =>
      isClaude && message.role === "assistant" && (message.compacted || !optional.replayReasoning)
        ? withoutSignedThinking(message)
        : toChatMessage(message),
    );
    return {
      model,
      // Claude caches nothing unless it is asked to. Gateways such as OpenRouter pass this on.
      ...(isClaude && optional.cacheKey && { cache_control: { type: "ephemeral" } }),
      ...(optional.effort && { reasoning_effort: optional.effort as ReasoningEffort }),
      ...(tools.length > 0 && { tools }),
      messages: [{ role: "system", content: request.system.toWellFormed() }, ...messages],
    };
  },

  read(body, request) {
    const data = parseJsonAs(completion, body);
    if (!data) return { ok: false, failure: readFailure(200, body) };

    const [{ message = {}, finish_reason: ending, native_finish_reason: native, error }] = data.choices;
    const isMalformed = /malformed_function_call/i.test(`${ending} ${native}`);
    if (!isMalformed && (error || ending === "error")) {
      return { ok: false, failure: readFailure(200, JSON.stringify({ error: error ?? "the reply broke off" })) };
    }
    if (message.refusal) return { ok: false, failure: { kind: "refused", words: message.refusal } };
    if (ending === "content_filter") return { ok: false, failure: filtered };

    const { prompt_tokens: input, completion_tokens, total_tokens = 0, prompt_tokens_details: details } = data.usage;
    // Gemini bills its thinking as output, but has it only in the total.
    const output = Math.max(completion_tokens, input > 0 ? total_tokens - input : 0);
    const usage = { input, cached: details?.cached_tokens ?? 0, output };
    const reply = toReply(message, ending === "length", request.messages);
    if (isMalformed && reply.calls.length === 0) reply.malformed = true;
    const cacheWrites = details?.cache_write_tokens ?? 0;
    return { ok: true, value: { reply, usage, cacheWrites, fingerprint: data.system_fingerprint } };
  },
};

function toChatMessage(message: Message): ChatCompletionMessageParam {
  switch (message.role) {
    case "user": {
      const text = message.text.toWellFormed();
      const images = message.images?.map(
        (image) => ({ type: "image_url", image_url: { url: dataUrlOf(image) } }) as const,
      );
      return { role: "user", content: images ? [{ type: "text", text }, ...images] : text };
    }
    case "tool":
      return { role: "tool", tool_call_id: message.callId, content: message.text.toWellFormed() };
    case "assistant":
      return message.echo as ChatCompletionMessageParam;
  }
}

/** Claude's thinking is signed together with all that came before it, and is refused once that has changed. */
function withoutSignedThinking({ echo }: ModelReply): ChatCompletionMessageParam {
  const { role, content, tool_calls } = echo as ChatCompletionAssistantMessageParam;
  return { role, content, tool_calls };
}

// The loose objects keep fields that some servers need back, such as reasoning and thought signatures.
const chatCall = z.looseObject({
  id: z.string().catch(""),
  function: z.looseObject({ name: z.string().catch(""), arguments: z.unknown().optional() }),
});
const chatMessage = z.looseObject({
  content: z.union([z.string(), z.array(z.looseObject({ text: z.string().optional() }))]).nullish(),
  refusal: z.string().nullish(),
  tool_calls: z.array(chatCall).nullish(),
});
const choice = z
  .object({
    message: chatMessage.optional(),
    finish_reason: z.string().nullish(),
    native_finish_reason: z.string().nullish(),
    error: z.unknown().optional(),
  })
  .refine(({ message, finish_reason }) => message || finish_reason);

const tokenCounts = z
  .object({
    prompt_tokens: tokenCount,
    completion_tokens: tokenCount,
    total_tokens: tokenCount.optional(),
    prompt_tokens_details: cachedTokens,
  })
  .catch({ prompt_tokens: 0, completion_tokens: 0 });
const completion = z.object({
  choices: z.tuple([choice], z.unknown()),
  error: z.null().optional(),
  system_fingerprint: z.unknown().optional(),
  usage: tokenCounts,
});

function toReply(message: z.infer<typeof chatMessage>, cutOff: boolean, earlier: readonly Message[]): ModelReply {
  const { tool_calls: sent, ...rest } = message;
  const repair = callRepairer(earlier);
  // A cut-off call may parse and still be incomplete, like half of a file.
  const repaired = (cutOff ? [] : (sent ?? [])).map((each) => {
    const { call, json } = repair({ id: each.id, name: each.function.name, args: each.function.arguments });
    const invoked = { ...each.function, name: call.name, arguments: json };
    return { call, echo: { ...each, id: call.id, type: "function", function: invoked } };
  });
  const said = Array.isArray(rest.content) ? rest.content.map((part) => part.text ?? "").join("") : rest.content;
  // Servers refuse an empty list of calls, and a message with neither calls nor text.
  const body =
    repaired.length > 0
      ? { tool_calls: repaired.map(({ echo }) => echo) }
      : { content: said?.trim() ? rest.content : NO_REPLY };
  return {
    role: "assistant",
    text: withoutThinking(said ?? ""),
    calls: repaired.map(({ call }) => call),
    cutOff,
    echo: { ...rest, role: "assistant", ...body },
  };
}
