import type { Anthropic } from "@anthropic-ai/sdk";
import { z } from "zod";
import { parseJsonAs } from "../text/json.ts";
import { callRepairer, type ModelApi, tokenCount } from "./api.ts";
import { readFailure } from "./failure.ts";
import type { Message, ModelReply, ToolCall } from "./model.ts";

/** This API demands a cap. Every current model allows this much. */
const MAX_OUTPUT_TOKENS = 32_000;

/** The API refuses an empty text. */
const noReply = { type: "text", text: "(no reply)" };

const cached = { cache_control: { type: "ephemeral" } } as const;

/** Anthropic's own API. */
export const messagesApi: ModelApi = {
  name: "Messages",
  path: "/messages",
  optional: { cacheKey: true, askForReasoning: true, replayReasoning: true },
  emptyEcho: [noReply],

  toBody(model, request, { effort, cacheKey, askForReasoning, replayReasoning }): Anthropic.MessageStreamParams {
    const tools = request.tools.map(({ name, description, parameters }) => ({
      name,
      description,
      input_schema: parameters as Anthropic.Tool.InputSchema,
    }));
    const thinks = effort !== "none";
    const level = (effort === "minimal" ? "low" : effort) as Anthropic.OutputConfig["effort"];
    return {
      model,
      max_tokens: MAX_OUTPUT_TOKENS,
      ...(thinks && askForReasoning && { thinking: { type: "adaptive" } }),
      ...(thinks && level && { output_config: { effort: level } }),
      // This mark moves along with the conversation. The one on the system prompt serves other conversations too.
      ...(cacheKey && cached),
      ...(tools.length > 0 && { tools }),
      system: [{ type: "text", text: request.system.toWellFormed(), ...(cacheKey && cached) }],
      // The API joins messages of one role that follow each other.
      messages: request.messages.map((message) => toParameter(message, replayReasoning)),
    };
  },

  read(body, request) {
    const data = parseJsonAs(messageSchema, body);
    if (!data) return { ok: false, failure: readFailure(200, body) };
    if (data.stop_reason === "refusal")
      return { ok: false, failure: { kind: "refused", words: "it declined to go on" } };
    if (data.stop_reason === "model_context_window_exceeded") {
      return { ok: false, failure: { kind: "overflow", words: "the reply reached the end of the context window" } };
    }
    // Here `input_tokens` leaves out what was read from the cache or written to it.
    const { input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens } = data.usage;
    const input = input_tokens + cache_read_input_tokens + cache_creation_input_tokens;
    const usage = { input, cached: cache_read_input_tokens, output: output_tokens };
    const reply = toReply(data.content, data.stop_reason === "max_tokens", request.messages);
    return { ok: true, value: { reply, usage, cacheWrites: cache_creation_input_tokens } };
  },
};

function toParameter(message: Message, replayReasoning: boolean): Anthropic.MessageParam {
  const text = message.text.toWellFormed();
  switch (message.role) {
    case "user": {
      const images = (message.images ?? []).map(
        ({ type, base64: data }) => ({ type: "image", source: { type: "base64", media_type: type, data } }) as const,
      );
      return { role: "user", content: [{ type: "text", text }, ...images] };
    }
    case "tool":
      return { role: "user", content: [{ type: "tool_result", tool_use_id: message.callId, content: text }] };
    case "assistant": {
      const blocks = message.echo as Anthropic.ContentBlockParam[];
      // Thinking is signed together with all that came before it, and is refused once that has changed.
      const keepsThinking = replayReasoning && !message.compacted;
      return { role: "assistant", content: keepsThinking ? blocks : blocks.filter((each) => !isThinking(each)) };
    }
  }
}

// The loose object keeps what the server needs back, such as the signature of thinking.
const block = z.looseObject({
  type: z.string(),
  text: z.string().optional(),
  id: z.string().optional(),
  name: z.string().optional(),
});
const messageSchema = z.object({
  content: z.array(block),
  stop_reason: z.string().nullish(),
  usage: z.object({
    input_tokens: tokenCount,
    output_tokens: tokenCount,
    cache_read_input_tokens: tokenCount,
    cache_creation_input_tokens: tokenCount,
  }),
});

function isThinking({ type }: { type: string }): boolean {
  return type === "thinking" || type === "redacted_thinking";
}

function toReply(content: z.infer<typeof block>[], cutOff: boolean, earlier: readonly Message[]): ModelReply {
  const repair = callRepairer(earlier);
  const calls: ToolCall[] = [];
  const echo = content.flatMap((each): z.infer<typeof block>[] => {
    // Thinking that was cut off has no signature.
    if (isThinking(each)) return each.signature || each.data ? [each] : [];
    if (each.type === "text") return each.text?.trim() ? [{ type: "text", text: each.text }] : [];
    // A cut-off call may parse and still be incomplete, like half of a file.
    if (each.type !== "tool_use" || cutOff) return [];
    const { call } = repair({ id: each.id ?? "", name: each.name ?? "", args: each.input });
    calls.push(call);
    return [{ type: "tool_use", id: call.id, name: call.name, input: call.input ?? {} }];
  });
  const text = echo.flatMap((each) => each.text ?? []).join("\n\n");
  return { role: "assistant", text, calls, cutOff, echo: echo.every(isThinking) ? [...echo, noReply] : echo };
}
