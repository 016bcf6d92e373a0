import type { ModelSettings } from "../../src/config/model-settings.ts";
import { createModels } from "../../src/model/create-models.ts";
import type { ScriptedModel } from "./server.ts";

/** The product's own client for a scripted server. It retries without waiting. */
export function modelOf({ apiKey, baseUrl }: ScriptedModel, settings: Partial<ModelSettings> = {}) {
  const names = { model: "scripted", planner: "scripted", implementer: "scripted" };
  return createModels({ apiKey, baseUrl, ...names, ...settings }, () => {}, { retryDelayMs: 0 }).planner;
}
