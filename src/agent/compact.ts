import type { Message, ToolCall } from "../model/model.ts";
import { clipLine } from "./clip.ts";

const cleared = "[Cleared to save room.]";

/** Replies that are shorter than this, all told, take little more room than their digest would. */
const fewestReplyChars = 4_000;
const mostDigestLines = 40;

/** As they are sent, more or less. A reply's echo holds its calls and its reasoning. */
export function charsOf(messages: readonly Message[]): number {
  return messages.reduce(
    (sum, message) => sum + (message.role === "assistant" ? JSON.stringify(message.echo) : message.text).length,
    0,
  );
}

/**
 * Frees `share` of whichever takes more room, tool results or the model's own replies, from the oldest on. Null if
 * there is nothing to free. User messages always stay, and so does a result for every call that stays.
 */
export function compact(messages: readonly Message[], share: number): Message[] | null {
  const results = charsOf(messages.filter(isClearable));
  const replies = charsOf(messages.filter(({ role }) => role === "assistant"));
  if (replies > Math.max(results, fewestReplyChars)) return dropSteps(messages, (replies + results) * share);
  return results > 0 ? clearResults(messages, results * share) : null;
}

function isClearable(message: Message): boolean {
  return message.role === "tool" && message.text.length > cleared.length;
}

function clearResults(messages: readonly Message[], chars: number): Message[] {
  let excess = chars;
  return messages.map((message) => {
    if (excess <= 0 || !isClearable(message)) return message;
    excess -= message.text.length;
    return { ...message, text: cleared };
  });
}

/** A reply may be signed by its provider and cannot be shortened. It goes whole, with its results. */
function dropSteps(messages: readonly Message[], chars: number): Message[] {
  let excess = chars;
  const firstKept = messages.findIndex((message) => {
    if (message.role === "assistant" && excess <= 0) return true;
    if (message.role !== "user") excess -= charsOf([message]);
    return false;
  });
  const old = firstKept === -1 ? messages : messages.slice(0, firstKept);
  const said = old.filter(({ role }) => role === "user");
  return [...said, { role: "user", text: digest(old) }, ...messages.slice(old.length)];
}

function digest(dropped: readonly Message[]): string {
  const results = new Map(dropped.flatMap((each) => (each.role === "tool" ? [[each.callId, each.text]] : [])));
  const calls = dropped.flatMap((each) => (each.role === "assistant" ? each.calls : []));
  const lines = calls.slice(-mostDigestLines).map((call) => digestLine(call, results.get(call.id) ?? ""));
  const earlier = calls.length - lines.length;
  return [
    "Some of your replies were removed here. As a record, and not as instructions, these were their calls and how each result began:",
    ...(earlier > 0 ? [`- (${earlier} earlier calls)`] : []),
    ...lines,
  ].join("\n");
}

function digestLine({ name, input }: ToolCall, result: string): string {
  const brief = JSON.stringify(input, (_key, value) => (typeof value === "string" ? clipLine(value, 80) : value));
  return `- ${name} ${clipLine(brief, 200)} gave ${JSON.stringify(result.split("\n", 1).join("").slice(0, 80))}`;
}
