import type {
  ChatCompletionAssistantMessageParam,
  ChatCompletionCreateParamsNonStreaming,
  ChatCompletionMessageParam,
} from "openai/resources/chat/completions";
import type { Message, ModelRequest } from "./model.ts";

/** Sends no temperature, output cap, `strict` or `tool_choice`: each is refused by some server or model. */
export function toChatRequest(model: string, request: ModelRequest): ChatCompletionCreateParamsNonStreaming {
  const tools = request.tools.map(({ name, description, parameters }) => ({
    type: "function" as const,
    function: { name, description, parameters },
  }));
  return {
    model,
    ...(tools.length > 0 && { tools }),
    messages: [{ role: "system", content: wellFormed(request.system) }, ...request.messages.map(toChatMessage)],
  };
}

function toChatMessage(message: Message): ChatCompletionMessageParam {
  switch (message.role) {
    case "user":
      return { role: "user", content: wellFormed(message.text) };
    case "tool":
      return { role: "tool", tool_call_id: message.callId, content: wellFormed(message.text) };
    case "assistant":
      return message.echo as ChatCompletionAssistantMessageParam;
  }
}

/** Cutting text can split an emoji, and strict JSON parsers refuse the half that is left. */
function wellFormed(text: string): string {
  return text.replace(/\p{Surrogate}/gu, "\uFFFD");
}
