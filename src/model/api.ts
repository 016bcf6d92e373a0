import { z } from "zod";
import type { Image } from "../run/image.ts";
import type { Usage } from "../run/usage.ts";
import { parseJsonAs } from "../text/json.ts";
import type { RequestResult } from "./failure.ts";
import type { Message, ModelReply, ModelRequest, ToolCall, ToolSpec } from "./model.ts";

/** What differs between the APIs. */
export type ModelApi = {
  name: "Chat Completions" | "Responses" | "Messages";
  path: string;
  /** Those that a first request has. */
  optional: Omit<OptionalParameters, "effort">;
  /** The `echo` of a reply that holds nothing. */
  emptyEcho: unknown;
  /**
   * The conversation comes last, so that each body begins with the one before it. Text is made well-formed: a cut can
   * split an emoji, and strict JSON parsers refuse the half that is left.
   */
  toBody(model: string, request: ModelRequest, optional: OptionalParameters): object;
  /** Reads the body of a 200, which may still hold an error, and repairs what would break later requests. */
  read(body: string, request: ModelRequest): RequestResult<ParsedReply>;
};

/** The parts of a request that some server refuses, and that the work can do without. */
export type OptionalParameters = {
  effort: string | undefined;
  /** Whatever tells the server what to cache. */
  cacheKey: boolean;
  askForReasoning: boolean;
  replayReasoning: boolean;
};

/** `cacheWrites` is part of `usage.input`. `fingerprint` is how the server describes itself. */
export type ParsedReply = { reply: ModelReply; usage: Usage; cacheWrites: number; fingerprint?: unknown };

/** A tool call as the server sent it. */
type SentCall = { id: string; name: string; args: unknown };

/** Leaves out the other fields that a tool has, which a server may refuse. */
export const specOf = ({ name, description, parameters }: ToolSpec): ToolSpec => ({ name, description, parameters });

export const dataUrlOf = ({ type, base64 }: Image): string => `data:${type};base64,${base64}`;

/** Servers leave out counts, or all of them, and a reply is usable without. */
export const tokenCount = z.number().nonnegative().catch(0);
export const cachedTokens = z.object({ cached_tokens: tokenCount, cache_write_tokens: tokenCount }).nullish();

/**
 * For the calls of one reply. A repeated id, an invalid name or broken JSON in the history fails every later request.
 * `json` is the arguments as the history keeps them.
 */
export function callRepairer(earlier: readonly Message[]): (sent: SentCall) => { call: ToolCall; json: string } {
  const usedIds = new Set(earlier.flatMap((each) => (each.role === "tool" ? [each.callId] : [])));
  return (sent) => {
    let id = sent.id;
    // Nine letters and digits suit the strictest servers.
    for (let n = usedIds.size; id === "" || usedIds.has(id); n++) id = `call${String(n).padStart(5, "0")}`;
    usedIds.add(id);

    const given = sent.args ?? "";
    const json = typeof given === "string" ? given.trim() || "{}" : JSON.stringify(given);
    const input = parseJsonAs(z.record(z.string(), z.unknown()), json);
    const name = sent.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
    return { call: { id, name, input }, json: input ? json : "{}" };
  };
}

/** A server without a reasoning parser leaves the model's thinking at the start of its text. */
export function withoutThinking(text: string): string {
  return text.replace(/^\s*<think>.*?(<\/think>|$)/s, "").trim();
}
