import type { ModelRequest } from "./model.ts";

// Prose takes a token for about four characters, and code for fewer.
const mostCharsPerToken = 6;
// No server's window is so small that it would cut a shorter request.
const shortestCutChars = 12_000;

/** Whether a server counted far fewer tokens than it was sent, which is the only sign that it dropped some. */
export function seemsDropped({ system, messages, tools }: ModelRequest, countedTokens: number): boolean {
  const texts = [
    system,
    ...tools.map(({ description }) => description),
    ...messages.flatMap((each) => (each.role === "assistant" ? [each.text, JSON.stringify(each.calls)] : each.text)),
  ];
  const tokensAllow = Math.max(countedTokens * mostCharsPerToken, shortestCutChars);
  if (countedTokens === 0 || lengthOf(texts) <= tokensAllow) return false;
  // A run of one character, such as indentation or a rule, can be a single token.
  return lengthOf(texts.map((text) => text.replace(/(.)(?=\1)/gs, ""))) > tokensAllow;
}

function lengthOf(texts: string[]): number {
  return texts.reduce((sum, text) => sum + text.length, 0);
}
