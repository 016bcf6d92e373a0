import type { ModelSettings } from "../config/model-settings.ts";
import { createChatModel } from "./chat-model.ts";
import type { Models } from "./model.ts";

/** Sends nothing yet. Throws a `ModelError` if the key or URL is malformed. */
export function createModels(settings: ModelSettings, _warn: (message: string) => void): Models {
  const planner = createChatModel({ ...settings, model: settings.planner });
  if (settings.implementer === settings.planner) return { planner, implementer: planner };
  return { planner, implementer: createChatModel({ ...settings, model: settings.implementer }) };
}
