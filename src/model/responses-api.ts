import { createHash } from "node:crypto";
import type { ResponseCreateParamsNonStreaming, ResponseInputItem } from "openai/resources/responses/responses";
import type { ReasoningEffort } from "openai/resources/shared";
import type { Api, Extras, Order } from "./api.ts";
import type { Message, ModelRequest } from "./model.ts";
import { wellFormed } from "./repair.ts";
import { readResponsesReply } from "./responses-reply.ts";

export const responsesApi: Api = {
  name: "Responses",
  extras: { cacheKey: true, askForReasoning: true, replayReasoning: true },
  post: (client, order, signal) => client.responses.create(toBody(order), { signal }),
  read: readResponsesReply,
};

function toBody({ model, request, extras }: Order): ResponseCreateParamsNonStreaming {
  // Strict mode is this API's default, and it would make every optional argument required.
  const tools = request.tools.map(({ name, description, parameters }) => ({
    type: "function" as const,
    name,
    description,
    parameters,
    strict: false,
  }));
  return {
    model,
    // The provider would otherwise keep the repository's code for a month or more.
    store: false,
    ...(extras.askForReasoning && { include: ["reasoning.encrypted_content"] }),
    ...(extras.cacheKey && { prompt_cache_key: cacheKey(request) }),
    ...(extras.effort && { reasoning: { effort: extras.effort as ReasoningEffort } }),
    ...(tools.length > 0 && { tools }),
    instructions: wellFormed(request.system),
    input: request.messages.flatMap((message) => toItems(message, extras)),
  };
}

/** Steers the requests of one conversation to the machine that has cached its beginning. */
function cacheKey({ system, messages }: ModelRequest): string {
  return createHash("sha256")
    .update(system)
    .update(messages[0]?.text ?? "")
    .digest("base64url");
}

function toItems(message: Message, { replayReasoning }: Extras): ResponseInputItem[] {
  switch (message.role) {
    case "user":
      return [{ type: "message", role: "user", content: wellFormed(message.text) }];
    case "tool":
      return [{ type: "function_call_output", call_id: message.callId, output: wellFormed(message.text) }];
    case "assistant": {
      const items = message.echo as ResponseInputItem[];
      return replayReasoning ? items : withoutReasoning(items);
    }
  }
}

/** An item's id ties it to the reasoning before it, so the ids go too. */
function withoutReasoning(items: ResponseInputItem[]): ResponseInputItem[] {
  return items
    .filter(({ type }) => type !== "reasoning")
    .map((item) => ({ ...item, id: undefined }) as ResponseInputItem);
}
