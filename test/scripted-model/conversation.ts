import type { ChatMessage, ChatRequest } from "./check-request.ts";

/** One request, as a script sees it. Only `body` differs between the APIs. */
export type Conversation = {
  model: string;
  /** As it was sent. */
  body: string;
  system: string;
  /** The first user message. */
  assignment: string;
  /** How many replies the model has given so far. */
  step: number;
  tools: string[];
  /** What the calls of the last reply gave, in order. */
  results: string[];
  messages: ChatMessage[];
  /** Every message, with the names and arguments of its calls. */
  text: string;
};

export function toConversation({ model, messages, tools = [] }: ChatRequest, body: string): Conversation {
  const sinceLastReply = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  return {
    model,
    body,
    system: messages.find(({ role }) => role === "system" || role === "developer")?.content ?? "",
    assignment: messages.find(({ role }) => role === "user")?.content ?? "",
    step: messages.filter(({ role }) => role === "assistant").length,
    tools: tools.map((tool) => tool.function.name),
    results: sinceLastReply.flatMap((message) => (message.role === "tool" ? [message.content] : [])),
    messages,
    text: messages.flatMap(textsOf).join("\n"),
  };
}

/** Whether a body repeats an earlier one byte for byte, up to the brackets that close its conversation. */
export function extendsBody(later: string, earlier: string): boolean {
  return earlier.endsWith("]}") && later.startsWith(`${earlier.slice(0, -2)},`);
}

export function tokensIn(text: string): number {
  return Math.ceil(text.length / 4);
}

function textsOf(message: ChatMessage): string[] {
  const calls = message.role === "assistant" ? (message.tool_calls ?? []) : [];
  const said = message.content ? [message.content] : [];
  return [...said, ...calls.map((call) => `${call.function.name} ${call.function.arguments}`)];
}
