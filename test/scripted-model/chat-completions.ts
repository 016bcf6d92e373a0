import { randomBytes } from "node:crypto";
import { checkRequest } from "./check-request.ts";
import { type Conversation, tokensIn } from "./conversation.ts";
import type { Said } from "./replies.ts";

export const chatCompletions = { check: checkRequest, write };

function write({ text, calls }: Said, conversation: Conversation): object {
  const message = {
    role: "assistant",
    content: text,
    refusal: null,
    ...(calls.length > 0 && { tool_calls: calls.map(({ id, ...rest }) => ({ id, type: "function", function: rest })) }),
  };
  const input = tokensIn(conversation.text);
  const output = tokensIn(JSON.stringify(message));
  return {
    id: `chatcmpl-${randomBytes(8).toString("hex")}`,
    object: "chat.completion",
    created: Math.floor(Date.now() / 1000),
    model: conversation.model,
    choices: [{ index: 0, message, logprobs: null, finish_reason: calls.length > 0 ? "tool_calls" : "stop" }],
    usage: { prompt_tokens: input, completion_tokens: output, total_tokens: input + output },
  };
}
