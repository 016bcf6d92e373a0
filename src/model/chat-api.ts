import type { ChatCompletionCreateParams, ChatCompletionMessageParam } from "openai/resources/chat/completions";
import type { ReasoningEffort } from "openai/resources/shared";
import { z } from "zod";
import { parseJsonAs } from "../text/json.ts";
import { cachedTokens, callRepairer, type ModelApi, specOf, tokenCount, withoutThinking } from "./api.ts";
import { filtered, readFailure } from "./failure.ts";
import type { Message, ModelReply } from "./model.ts";

export const chatApi: ModelApi = {
  name: "Chat Completions",
  path: "/chat/completions",
  optional: { cacheKey: false, askForReasoning: false, replayReasoning: false },

  /** Sends no temperature, output cap, `strict` or `tool_choice`: each is refused by some server or model. */
  toBody(model, request, optional): ChatCompletionCreateParams {
    const tools = request.tools.map((tool) => ({ type: "function" as const, function: specOf(tool) }));
    return {
      model,
      ...(optional.effort && { reasoning_effort: optional.effort as ReasoningEffort }),
      ...(tools.length > 0 && { tools }),
      messages: [{ role: "system", content: request.system.toWellFormed() }, ...request.messages.map(toChatMessage)],
    };
  },

  read(body, request) {
    const data = parseJsonAs(completion, body);
    if (!data) return { ok: false, failure: readFailure(200, body) };

    const [{ message, finish_reason: ending, error }] = data.choices;
    if (error || ending === "error") {
      return { ok: false, failure: readFailure(200, JSON.stringify({ error: error ?? "the reply broke off" })) };
    }
    if (message.refusal) return { ok: false, failure: { kind: "refused", words: message.refusal } };
    if (ending === "content_filter") return { ok: false, failure: filtered };

    const { prompt_tokens: input, completion_tokens: output, prompt_tokens_details: details } = data.usage;
    const usage = { input, cached: details?.cached_tokens ?? 0, output };
    const reply = toReply(message, ending === "length", request.messages);
    return { ok: true, value: { reply, usage, fingerprint: data.system_fingerprint } };
  },
};

function toChatMessage(message: Message): ChatCompletionMessageParam {
  switch (message.role) {
    case "user":
      return { role: "user", content: message.text.toWellFormed() };
    case "tool":
      return { role: "tool", tool_call_id: message.callId, content: message.text.toWellFormed() };
    case "assistant":
      return message.echo as ChatCompletionMessageParam;
  }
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
const choice = z.object({ message: chatMessage, finish_reason: z.string().nullish(), error: z.unknown().optional() });

const tokenCounts = z
  .object({ prompt_tokens: tokenCount, completion_tokens: tokenCount, prompt_tokens_details: cachedTokens })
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
      : { content: said?.trim() ? rest.content : "(no reply)" };
  return {
    role: "assistant",
    text: withoutThinking(said ?? ""),
    calls: repaired.map(({ call }) => call),
    cutOff,
    echo: { ...rest, role: "assistant", ...body },
  };
}
