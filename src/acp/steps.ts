import type { SessionUpdate, ToolCallContent, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { clipMiddle } from "../agent/clip.ts";
import type { TranscriptEntry } from "../agent/transcript.ts";

const MAX_RESULT_CHARS = 16_000;

/** Turns an agent's updates, which come in pieces, into a transcript's entries. */
export class Steps {
  /** What the agent said last, in whole. */
  lastMessage = "";
  #saying = "";
  readonly #calls = new Map<string, ToolCallUpdate & { isShown?: boolean }>();

  add(update: SessionUpdate): TranscriptEntry[] {
    if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text") {
      this.#saying += update.content.text;
    }
    if (update.sessionUpdate !== "tool_call" && update.sessionUpdate !== "tool_call_update") return [];

    const known = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
    const call = { ...this.#calls.get(update.toolCallId), ...Object.fromEntries(known), toolCallId: update.toolCallId };
    const tool = (call.name ?? call.kind ?? "tool").slice(0, 64);
    const input = Object.entries(call.rawInput ?? {}).map(([name, value]) => `${name}: ${asText(value)}`);
    const hasEnded = call.status === "completed" || call.status === "failed";
    // A call is announced before its arguments are known.
    const isReady = hasEnded || call.status === "in_progress" || input.length > 0;
    const entries = this.endMessage();
    if (isReady && !call.isShown)
      entries.push({ kind: "call", tool, text: [`title: ${call.title ?? ""}`, ...input].join("\n") });
    this.#calls.set(
      call.toolCallId,
      hasEnded ? { toolCallId: call.toolCallId, isShown: true } : { ...call, isShown: isReady || call.isShown },
    );
    if (!hasEnded) return entries;
    const said = (call.content ?? []).map(describe).join("\n") || asText(call.rawOutput ?? call.status);
    return [...entries, { kind: "result", tool, text: clipMiddle(said, MAX_RESULT_CHARS, "") }];
  }

  endMessage(): TranscriptEntry[] {
    const text = this.#saying.trim();
    this.#saying = "";
    if (text === "") return [];
    this.lastMessage = text;
    return [{ kind: "reply", text }];
  }
}

function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

function describe(part: ToolCallContent): string {
  if (part.type === "diff") return `Changed ${part.path}.`;
  return part.type === "content" && part.content.type === "text" ? part.content.text : "";
}
