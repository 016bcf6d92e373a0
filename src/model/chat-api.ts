import type {
  ChatCompletionAssistantMessageParam,
  ChatCompletionCreateParamsNonStreaming,
  ChatCompletionMessageParam,
} from "openai/resources/chat/completions";
import type { ReasoningEffort } from "openai/resources/shared";
import type { Api, Order } from "./api.ts";
import { readChatReply } from "./chat-reply.ts";
import type { Message } from "./model.ts";
import { wellFormed } from "./repair.ts";

export const chatApi: Api = {
  name: "Chat Completions",
  extras: {},
  post: (client, order, signal) => client.chat.completions.create(toBody(order), { signal }),
  read: readChatReply,
};

/** Sends no temperature, output cap, `strict` or `tool_choice`: each is refused by some server or model. */
function toBody({ model, request, extras }: Order): ChatCompletionCreateParamsNonStreaming {
  const tools = request.tools.map(({ name, description, parameters }) => ({
    type: "function" as const,
    function: { name, description, parameters },
  }));
  return {
    model,
    ...(extras.effort && { reasoning_effort: extras.effort as ReasoningEffort }),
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
