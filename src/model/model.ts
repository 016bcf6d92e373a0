import { z } from "zod";
import { imageSchema } from "../run/image.ts";
import type { BilledUsage } from "../run/usage.ts";

/** A language model that can call tools, whichever API serves it. */
export interface Model {
  /** As its provider spells it. */
  readonly name: string;
  /** A conversation can go on only with a model of the same name on the same API. */
  readonly api: string;
  /** Whether its replies come with a cost in dollars. */
  readonly isPriced: boolean;
  /** How long a conversation may grow. The server may still report an overflow before that. */
  readonly contextTokens: number;
  /** Retries a temporary failure for some seconds. Rejects with a `ModelError`, or with the signal's reason. */
  reply(request: ModelRequest, signal: AbortSignal): Promise<{ reply: ModelReply; usage: BilledUsage }>;
}

/** One and the same object when both roles name the same model. */
export type Models = { planner: Model; implementer: Model };

export type ModelRequest = { system: string; messages: readonly Message[]; tools: readonly ToolSpec[] };

/** `parameters` is the JSON Schema of an object. */
export type ToolSpec = { name: string; description: string; parameters: Record<string, unknown> };

export type ToolCall = z.infer<typeof toolCall>;
const toolCall = z.object({
  /** Unique in its conversation. */
  id: z.string(),
  name: z.string(),
  /** Null when what the model sent was not a JSON object. */
  input: z.record(z.string(), z.unknown()).nullable(),
});

export type ModelReply = z.infer<typeof modelReply>;
const modelReply = z.object({
  role: z.literal("assistant"),
  /** What the model said, without its thinking. */
  text: z.string(),
  /** Each needs a tool message before the next request. Empty when the reply was cut off. */
  calls: toolCall.array(),
  cutOff: z.boolean(),
  /** The server could not read the call that the model wrote, and dropped it. */
  malformed: z.literal(true).optional(),
  /** What the server counted for the request that this answers. */
  inputTokens: z.number().optional(),
  /** The messages before it have been shortened since. */
  compacted: z.literal(true).optional(),
  /** The reply in its API's own form, which later requests send back. Only the model that made it reads it. */
  echo: z.unknown(),
});

export type Message = z.infer<typeof messageSchema>;
export const messageSchema = z.discriminatedUnion("role", [
  z.object({ role: z.literal("user"), text: z.string(), images: imageSchema.array().optional() }),
  modelReply,
  z.object({ role: z.literal("tool"), callId: z.string(), text: z.string() }),
]);

export type ModelErrorKind =
  | "wrong-key"
  | "no-money"
  | "forbidden"
  | "unknown-model"
  | "unreachable"
  | "rate-limited"
  | "no-tools"
  | "overflow"
  | "refused";

/** The message is the problem and then its fix. Both are plain text, may quote the server, and hold no secret. */
export class ModelError extends Error {
  override readonly name = "ModelError";
  readonly kind: ModelErrorKind;
  readonly problem: string;
  readonly fix: string | null;
  /** How long the server asked to be left alone. */
  retryAfterMs = 0;

  constructor(kind: ModelErrorKind, problem: string, fix: string | null = null) {
    super(fix === null ? problem : `${problem} ${fix}`);
    this.kind = kind;
    this.problem = problem;
    this.fix = fix;
  }
}

/** The provider is down, overloaded or silent, which passes by itself. */
export function isOutage(error: unknown): error is ModelError {
  return error instanceof ModelError && (error.kind === "unreachable" || error.kind === "rate-limited");
}
