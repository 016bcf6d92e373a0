import type { Usage } from "../run/usage.ts";

/** A language model that can call tools, whichever API serves it. */
export interface Model {
  /** As its provider spells it. */
  readonly name: string;
  /** How long a conversation may grow, as the operator set it. The server may still report an overflow before that. */
  readonly contextTokens: number;
  /** Retries temporary failures. Rejects with a `ModelError`, or with the signal's reason. */
  reply(request: ModelRequest, signal: AbortSignal): Promise<{ reply: ModelReply; usage: Usage }>;
}

/** One and the same object when both roles name the same model. */
export type Models = { planner: Model; implementer: Model };

export type ModelRequest = { system: string; messages: readonly Message[]; tools: readonly ToolSpec[] };

/** `parameters` is the JSON Schema of an object. */
export type ToolSpec = { name: string; description: string; parameters: Record<string, unknown> };

export type Message = { role: "user"; text: string } | ModelReply | { role: "tool"; callId: string; text: string };

export type ModelReply = {
  role: "assistant";
  /** What the model said, without its thinking. */
  text: string;
  /** Each needs a tool message before the next request. Empty when the reply was cut off. */
  calls: ToolCall[];
  cutOff: boolean;
  /** The reply in its API's own form, which later requests send back. Only the model that made it reads it. */
  echo: unknown;
};

export type ToolCall = {
  /** Unique in its conversation. */
  id: string;
  name: string;
  /** Null when what the model sent was not a JSON object. */
  input: Record<string, unknown> | null;
};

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

  constructor(kind: ModelErrorKind, problem: string, fix: string | null = null) {
    super(fix === null ? problem : `${problem} ${fix}`);
    this.kind = kind;
    this.problem = problem;
    this.fix = fix;
  }
}
