import { z } from "zod";
import { type Environment, oneOf, type Read, readVariables, required, url, whole } from "./variables.ts";

export const modelVariables = z.object({
  OPENAI_API_KEY: required("Give your model provider's key; for a local server that needs none, any text will do."),
  OPENAI_BASE_URL: url("http://localhost:11434/v1").optional(),
  PLANFIRST_MODEL: z.string().trim().default("gpt-5.6-sol"),
  PLANFIRST_PLANNER_MODEL: z.string().trim().optional(),
  PLANFIRST_IMPLEMENTER_MODEL: z.string().trim().optional(),
  PLANFIRST_MODEL_API: oneOf("responses", "chat").optional(),
  PLANFIRST_REASONING_EFFORT: oneOf("none", "minimal", "low", "medium", "high", "xhigh", "max").optional(),
  PLANFIRST_CONTEXT_TOKENS: whole("a whole number of tokens, such as 64000")
    .refine((tokens) => tokens >= 16_000, "must be 16000 or more: the instructions and a plan need that much room.")
    .optional(),
});

export type ModelSettings = z.infer<typeof modelSettings>;
const modelSettings = modelVariables.transform((env) => ({
  apiKey: env.OPENAI_API_KEY,
  /** OpenAI's own, unless given. */
  baseUrl: env.OPENAI_BASE_URL,
  /** Follows from `baseUrl`, unless given. So does `contextTokens`. */
  api: env.PLANFIRST_MODEL_API,
  model: env.PLANFIRST_MODEL,
  planner: env.PLANFIRST_PLANNER_MODEL ?? env.PLANFIRST_MODEL,
  implementer: env.PLANFIRST_IMPLEMENTER_MODEL ?? env.PLANFIRST_MODEL,
  reasoningEffort: env.PLANFIRST_REASONING_EFFORT,
  contextTokens: env.PLANFIRST_CONTEXT_TOKENS,
}));

export function readModelSettings(environment: Environment): Read<ModelSettings> {
  return readVariables(modelSettings, environment);
}
