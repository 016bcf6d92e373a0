import { z } from "zod";
import { agentSettings, agentVariables, secretsOfServers } from "./agent-settings.ts";
import { type Environment, oneOf, type Read, readVariables, required, url, whole } from "./variables.ts";

/** What setup writes unless it is told another. Where `PLANFIRST_MODEL` is unset, a server keeps the model that it had. */
export const RECOMMENDED_MODEL = "gpt-6.1-sol";

export const MIN_CONTEXT_TOKENS = 16_000;

export const modelVariables = z.object({
  OPENAI_API_KEY: required("Give your model provider's key; for a local server that needs none, any text will do."),
  OPENAI_BASE_URL: url("http://localhost:11434/v1").optional(),
  PLANFIRST_MODEL: z.string().trim().default("gpt-5.6-sol"),
  PLANFIRST_PLANNER_MODEL: z.string().trim().optional(),
  PLANFIRST_IMPLEMENTER_MODEL: z.string().trim().optional(),
  PLANFIRST_MODEL_API: oneOf("responses", "chat", "anthropic").optional(),
  PLANFIRST_REASONING_EFFORT: oneOf("none", "minimal", "low", "medium", "high", "xhigh", "max").optional(),
  PLANFIRST_CONTEXT_TOKENS: whole("a whole number of tokens, such as 64000")
    .refine(
      (tokens) => tokens >= MIN_CONTEXT_TOKENS,
      `must be ${MIN_CONTEXT_TOKENS} or more: the instructions and a plan need that much room.`,
    )
    .optional(),
  ...agentVariables.shape,
});

export type ModelSettings = z.infer<typeof modelSettings>;
const modelSettings = modelVariables.transform((env, context) => ({
  apiKey: env.OPENAI_API_KEY,
  /** OpenAI's own unless given, or Anthropic's with its API. */
  baseUrl: env.OPENAI_BASE_URL,
  /** Follows from `baseUrl`, unless given. */
  api: env.PLANFIRST_MODEL_API,
  model: env.PLANFIRST_MODEL,
  planner: env.PLANFIRST_PLANNER_MODEL ?? env.PLANFIRST_MODEL,
  implementer: env.PLANFIRST_IMPLEMENTER_MODEL ?? env.PLANFIRST_MODEL,
  reasoningEffort: env.PLANFIRST_REASONING_EFFORT,
  /** Follows from the model's name, unless given. */
  contextTokens: env.PLANFIRST_CONTEXT_TOKENS,
  agent: agentSettings(env, env.PLANFIRST_IMPLEMENTER_MODEL ?? env.PLANFIRST_MODEL, context),
  mcpServers: env.PLANFIRST_MCP_SERVERS,
}));

export function secretsOfModels({ apiKey, agent, mcpServers }: ModelSettings): string[] {
  return [apiKey, ...(agent?.provider ? [agent.provider.apiKey] : []), ...secretsOfServers(mcpServers)];
}

export function readModelSettings(environment: Environment): Read<ModelSettings> {
  return readVariables(modelSettings, environment);
}
