import type { Message, ModelRequest } from "./model.ts";

// Some servers silently drop what does not fit their window. The only sign of that is how few tokens they count.

// Prose takes a token for about four characters, and code for fewer.
const maxCharsPerToken = 6;
// No server's window is so small that it would cut a shorter request.
const shortestCutChars = 12_000;

/** Whether a server counted far fewer tokens than it was sent. */
export function countedTooFew({ system, messages, tools }: ModelRequest, countedTokens: number): boolean {
  const chars = charsIn([system, ...tools.map(({ description }) => description), ...messages.flatMap(textsOf)]);
  return countedTokens > 0 && chars > Math.max(countedTokens * maxCharsPerToken, shortestCutChars);
}

/** Whether the count grew by less than the conversation did, as it does once the oldest messages are dropped. */
export function grewTooLittle({ messages }: ModelRequest, countedTokens: number): boolean {
  const last = messages.findLast((message) => message.role === "assistant");
  if (!last?.inputTokens || last.compacted || countedTokens === 0) return false;
  const added = messages.slice(messages.lastIndexOf(last));
  // Many chat templates leave out all thinking before the latest user message, so there the count may fall.
  if (added.some(({ role }) => role === "user")) return false;
  return countedTokens < last.inputTokens + charsIn(added.flatMap(textsOf)) / maxCharsPerToken;
}

function textsOf(message: Message): string[] {
  const calls = message.role === "assistant" ? message.calls : [];
  return [message.text, ...calls.map(({ name, input }) => name + JSON.stringify(input))];
}

/** A run of one character, such as indentation or a rule, can be a single token. */
function charsIn(texts: string[]): number {
  return texts.join("").replace(/(.)(?=\1)/gs, "").length;
}
