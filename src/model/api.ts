import type OpenAI from "openai";
import { z } from "zod";
import type { Usage } from "../run/usage.ts";
import { parseJson } from "./failure.ts";
import type { Message, ModelReply, ModelRequest, ToolCall } from "./model.ts";
import type { RequestResult } from "./retry.ts";

/** What differs between Chat Completions and Responses. */
export type ModelApi = {
  name: "Chat Completions" | "Responses";
  /** The optional parts that a first request has. */
  optional: OptionalParameters;
  /** The conversation comes last in the body, so that each body begins with the one before it. */
  post(client: OpenAI, apiRequest: ApiRequest, signal: AbortSignal): { asResponse(): Promise<Response> };
  /** Reads the body of a 200, which may still hold an error, and repairs what would break later requests. */
  read(body: string, request: ModelRequest): RequestResult<ParsedReply>;
};

export type ApiRequest = { model: string; request: ModelRequest; optional: OptionalParameters };

/** The parts of a request that some server refuses, and that the work can do without. */
export type OptionalParameters = {
  effort?: string;
  cacheKey?: boolean;
  askForReasoning?: boolean;
  replayReasoning?: boolean;
};

/** `fingerprint` is how the server describes itself. */
export type ParsedReply = { reply: ModelReply; usage: Usage; fingerprint?: unknown };

type SentCall = { id: string; name: string; args: unknown };

/** `json` is the arguments as the history keeps them. */
type RepairedCall = { call: ToolCall; json: string };

const jsonObject = z.record(z.string(), z.unknown());

/** For the calls of one reply. A repeated id, an invalid name or broken JSON in the history fails every later request. */
export function callRepairer(earlier: readonly Message[]): (sent: SentCall) => RepairedCall {
  const usedIds = new Set(earlier.flatMap((each) => (each.role === "tool" ? [each.callId] : [])));
  return (sent) => {
    let id = sent.id;
    // Nine letters and digits suit the strictest servers.
    for (let n = usedIds.size; id === "" || usedIds.has(id); n++) id = `call${String(n).padStart(5, "0")}`;
    usedIds.add(id);

    const given = sent.args ?? "";
    const json = typeof given === "string" ? given.trim() || "{}" : JSON.stringify(given);
    const input = jsonObject.safeParse(parseJson(json)).data ?? null;
    const name = sent.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
    return { call: { id, name, input }, json: input ? json : "{}" };
  };
}

/** A server without a reasoning parser leaves the model's thinking at the start of its text. */
export function withoutThinking(text: string): string {
  return text.replace(/^\s*<think>.*?(<\/think>|$)/s, "").trim();
}

/** Cutting text can split an emoji, and strict JSON parsers refuse the half that is left. */
export function wellFormed(text: string): string {
  return text.replace(/\p{Surrogate}/gu, "\uFFFD");
}
