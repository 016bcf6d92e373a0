import { z } from "zod";
import { type Environment, type Read, readVariables, required, url } from "./variables.ts";

export type ModelSettings = { apiKey: string; baseUrl?: string; model: string };

export const modelVariables = z.object({
  OPENAI_API_KEY: required("Give your model provider's key; for a local server that needs none, any text will do."),
  OPENAI_BASE_URL: url("http://localhost:11434/v1").optional(),
  PLANFIRST_MODEL: z.string().default("gpt-5.4"),
  PLANFIRST_MODEL_API: z.literal("chat", "must be chat: this version speaks Chat Completions only.").optional(),
});

export function readModelSettings(environment: Environment): Read<ModelSettings> {
  const read = readVariables(modelVariables, environment);
  if (read.kind === "invalid") return read;
  const env = read.settings;
  return {
    kind: "valid",
    settings: { apiKey: env.OPENAI_API_KEY, baseUrl: env.OPENAI_BASE_URL, model: env.PLANFIRST_MODEL },
  };
}
