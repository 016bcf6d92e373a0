import type OpenAI from "openai";
import type { Usage } from "../run/usage.ts";
import type { ModelRequest, Reply } from "./model.ts";
import type { Attempt } from "./retry.ts";

/** What differs between Chat Completions and Responses. */
export type Api = {
  name: "Chat Completions" | "Responses";
  /** The optional parts that a first request has. */
  extras: Extras;
  /** The conversation comes last in the body, so that each body begins with the one before it. */
  post(client: OpenAI, order: Order, signal: AbortSignal): { asResponse(): Promise<Response> };
  /** Reads the body of a 200, which may still hold an error, and repairs what would break later requests. */
  read(body: string, request: ModelRequest): Attempt<Answer>;
};

export type Order = { model: string; request: ModelRequest; extras: Extras };

/** The parts of a request that some server refuses, and that the work can do without. */
export type Extras = { effort?: string; cacheKey?: boolean; askForReasoning?: boolean; replayReasoning?: boolean };

/** `fingerprint` is how the server describes itself. */
export type Answer = { reply: Reply; usage: Usage; fingerprint?: unknown };
