import { createChatModel } from "../../src/model/chat-model.ts";
import type { ScriptedModel } from "./server.ts";

/** The product's own client for a scripted server. It retries without waiting. */
export function modelOf({ apiKey, baseUrl }: ScriptedModel, options: { contextTokens?: number } = {}) {
  return createChatModel({ apiKey, baseUrl, model: "scripted", retryDelayMs: 0, ...options });
}
