import type { ChatMessage, ChatRequest } from "./check-request.ts";

/** One request, as a script sees it. */
export type Conversation = {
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

export function toConversation({ messages, tools = [] }: ChatRequest): Conversation {
  const sinceLastReply = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  return {
    system: messages.find(({ role }) => role === "system" || role === "developer")?.content ?? "",
    assignment: messages.find(({ role }) => role === "user")?.content ?? "",
    step: messages.filter(({ role }) => role === "assistant").length,
    tools: tools.map((tool) => tool.function.name),
    results: sinceLastReply.flatMap((message) => (message.role === "tool" ? [message.content] : [])),
    messages,
    text: messages.flatMap(textsOf).join("\n"),
  };
}

function textsOf(message: ChatMessage): string[] {
  const calls = message.role === "assistant" ? (message.tool_calls ?? []) : [];
  const said = message.content ? [message.content] : [];
  return [...said, ...calls.map((call) => `${call.function.name} ${call.function.arguments}`)];
}
