import type { ResponseCreateParamsNonStreaming, ResponseInputItem } from "openai/resources/responses/responses";
import type { ReasoningEffort } from "openai/resources/shared";
import { z } from "zod";
import { digest } from "../text/digest.ts";
import { parseJsonAs } from "../text/json.ts";
import { cachedTokens, callRepairer, dataUrlOf, type ModelApi, specOf, tokenCount, withoutThinking } from "./api.ts";
import { filtered, readFailure } from "./failure.ts";
import type { Message, ModelReply, ToolCall } from "./model.ts";

export const responsesApi: ModelApi = {
  name: "Responses",
  path: "/responses",
  optional: { cacheKey: true, askForReasoning: true, replayReasoning: true },
  emptyEcho: [],

  toBody(model, request, optional): ResponseCreateParamsNonStreaming {
    // Strict mode is this API's default, and it would make every optional argument required.
    const tools = request.tools.map((tool) => ({ type: "function" as const, ...specOf(tool), strict: false }));
    return {
      model,
      // The provider would otherwise keep the repository's code for a month or more.
      store: false,
      ...(optional.askForReasoning && { include: ["reasoning.encrypted_content"] }),
      // Steers the requests of one conversation to the machine that has cached its beginning.
      ...(optional.cacheKey && { prompt_cache_key: digest(request.system, request.messages[0]?.text) }),
      ...(optional.effort && { reasoning: { effort: optional.effort as ReasoningEffort } }),
      ...(tools.length > 0 && { tools }),
      instructions: request.system.toWellFormed(),
      input: request.messages.flatMap((message) => toItems(message, optional.replayReasoning)),
    };
  },

  read(body, request) {
    const data = parseJsonAs(response, body);
    if (!data) return { ok: false, failure: readFailure(200, body) };

    const refusal = data.output.flatMap(partsOf).find(({ type }) => type === "refusal");
    if (refusal) return { ok: false, failure: { kind: "refused", words: refusal.refusal || "it gave no reason" } };
    if (data.incomplete_details?.reason === "content_filter") return { ok: false, failure: filtered };

    const { input_tokens: input, output_tokens: output, input_tokens_details: details } = data.usage;
    const usage = { input, cached: details?.cached_tokens ?? 0, output };
    const cutOff = [data, ...data.output].some(({ status }) => status === "incomplete");
    const reply = toReply(data.output, cutOff, request.messages);
    return { ok: true, value: { reply, usage, cacheWrites: details?.cache_write_tokens ?? 0 } };
  },
};

function toItems(message: Message, replayReasoning: boolean): ResponseInputItem[] {
  switch (message.role) {
    case "user": {
      const text = message.text.toWellFormed();
      const images = message.images?.map(
        (image) => ({ type: "input_image", image_url: dataUrlOf(image), detail: "auto" }) as const,
      );
      return [{ type: "message", role: "user", content: images ? [{ type: "input_text", text }, ...images] : text }];
    }
    case "tool":
      return [{ type: "function_call_output", call_id: message.callId, output: message.text.toWellFormed() }];
    case "assistant": {
      const items = message.echo as ResponseInputItem[];
      if (replayReasoning) return items;
      // An item's id ties it to the reasoning before it, so the ids go too.
      return items.flatMap((item) => (item.type === "reasoning" ? [] : ({ ...item, id: undefined } as typeof item)));
    }
  }
}

// The loose objects keep what the server needs back, such as encrypted reasoning and a message's phase.
const part = z.looseObject({ type: z.string(), text: z.string().nullish(), refusal: z.string().nullish() });
const item = z.looseObject({ type: z.string(), content: z.array(part).nullish() });
const callFields = z.object({ call_id: z.string().catch(""), name: z.string().catch("") });
const response = z.object({
  status: z.enum(["completed", "incomplete"]).nullish(),
  error: z.null().optional(),
  incomplete_details: z.object({ reason: z.string().nullish() }).nullish(),
  output: z.array(item),
  usage: z
    .object({ input_tokens: tokenCount, output_tokens: tokenCount, input_tokens_details: cachedTokens })
    .catch({ input_tokens: 0, output_tokens: 0 }),
});

type Item = z.infer<typeof item>;

function toReply(output: Item[], cutOff: boolean, earlier: readonly Message[]): ModelReply {
  // A cut-off call may parse and still be incomplete, like half of a file.
  const usable = output.filter(({ type }) => !(cutOff && type === "function_call"));
  // Reasoning is refused without the item that it led to.
  const replayed = usable.slice(0, usable.findLastIndex(({ type }) => type !== "reasoning") + 1);

  const repair = callRepairer(earlier);
  const calls: ToolCall[] = [];
  // `created_by` exists in output alone.
  const echo = replayed.map(({ created_by: _, ...each }) => {
    if (each.type !== "function_call") return each;
    const { call_id: id, name } = callFields.parse(each);
    const { call, json } = repair({ id, name, args: each.arguments });
    calls.push(call);
    return { ...each, call_id: call.id, name: call.name, arguments: json };
  });

  const texts = output.map((each) => withoutThinking(partsOf(each).reduce((all, { text }) => all + (text ?? ""), "")));
  return { role: "assistant", text: texts.filter(Boolean).join("\n\n"), calls, cutOff, echo };
}

/** Reasoning can have content too, which is not for publishing. */
function partsOf({ type, content }: Item): z.infer<typeof part>[] {
  return type === "message" ? (content ?? []) : [];
}
