import type { Message } from "../model/model.ts";

const cleared = "[Cleared to save room.]";
const note =
  "The conversation grew too long, so older tool results were cleared. Everything that you did still stands. " +
  "Carry on with the assignment, and read again only what you need, in smaller parts.";

/** About 120,000 tokens. Beyond that, each step is slow and dear even where the model has room. */
const mostKeptChars = 480_000;

export function isVeryLong(messages: readonly Message[]): boolean {
  return clearableChars(messages) > mostKeptChars;
}

/**
 * Clears the older half of the tool results, by size, or gives null when none is left to clear. No message is removed,
 * so every call keeps a result. Clearing much at once spoils the provider's cache only rarely.
 */
export function compact(messages: readonly Message[], reminder: string | undefined): Message[] | null {
  let excess = clearableChars(messages) / 2;
  if (excess === 0) return null;

  const compacted = messages.map((message) => {
    if (excess <= 0 || !isClearable(message)) return message;
    excess -= message.text.length;
    return { ...message, text: cleared };
  });
  const text = reminder ? `${note}\n\n${reminder}` : note;
  return compacted.at(-1)?.text === text ? compacted : [...compacted, { role: "user", text }];
}

function isClearable(message: Message): boolean {
  return message.role === "tool" && message.text.length > cleared.length;
}

function clearableChars(messages: readonly Message[]): number {
  return messages.filter(isClearable).reduce((sum, message) => sum + message.text.length, 0);
}
