import { z } from "zod";
import { type Environment, oneOf, type Read, readVariables, required, url, whole } from "./variables.ts";

export type ModelSettings = {
  apiKey: string;
  /** OpenAI's own, unless given. */
  baseUrl?: string;
  /** Follows from `baseUrl`, unless given. */
  api?: "responses" | "chat";
  /** What `planner` and `implementer` default to. */
  model: string;
  planner: string;
  implementer: string;
  reasoningEffort?: string;
  /** Follows from `baseUrl`, unless given. */
  contextTokens?: number;
};

const name = z.string().trim();

export const modelVariables = z.object({
  OPENAI_API_KEY: required("Give your model provider's key; for a local server that needs none, any text will do."),
  OPENAI_BASE_URL: url("http://localhost:11434/v1").optional(),
  PLANFIRST_MODEL: name.default("gpt-5.6-sol"),
  PLANFIRST_PLANNER_MODEL: name.optional(),
  PLANFIRST_IMPLEMENTER_MODEL: name.optional(),
  PLANFIRST_MODEL_API: oneOf("responses", "chat").optional(),
  PLANFIRST_REASONING_EFFORT: oneOf("none", "minimal", "low", "medium", "high", "xhigh", "max").optional(),
  PLANFIRST_CONTEXT_TOKENS: whole("a whole number of tokens, such as 64000")
    .refine((tokens) => tokens >= 16_000, "must be 16000 or more: the instructions and a plan need that much room.")
    .optional(),
});

export function readModelSettings(environment: Environment): Read<ModelSettings> {
  const schema = modelVariables.transform((env) => ({
    apiKey: env.OPENAI_API_KEY,
    baseUrl: env.OPENAI_BASE_URL,
    api: env.PLANFIRST_MODEL_API,
    model: env.PLANFIRST_MODEL,
    planner: env.PLANFIRST_PLANNER_MODEL ?? env.PLANFIRST_MODEL,
    implementer: env.PLANFIRST_IMPLEMENTER_MODEL ?? env.PLANFIRST_MODEL,
    reasoningEffort: env.PLANFIRST_REASONING_EFFORT,
    contextTokens: env.PLANFIRST_CONTEXT_TOKENS,
  }));
  return readVariables(schema, environment);
}
