import { z } from "zod";
import type { Answer } from "./api.ts";
import { filtered, readFailure } from "./failure.ts";
import { parseJson } from "./json.ts";
import type { Message, ModelRequest, Reply, ToolCall } from "./model.ts";
import { callRepairer, withoutThinking } from "./repair.ts";
import type { Attempt } from "./retry.ts";

// The loose objects keep what the server needs back, such as encrypted reasoning and a message's phase.
const part = z.looseObject({ type: z.string(), text: z.string().nullish(), refusal: z.string().nullish() });
const item = z.looseObject({ type: z.string(), content: z.array(part).nullish() });
const callFields = z.object({ call_id: z.string().catch(""), name: z.string().catch("") });
const count = z.number().nonnegative().catch(0);
const response = z.object({
  status: z.enum(["completed", "incomplete"]).nullish(),
  error: z.null().optional(),
  incomplete_details: z.object({ reason: z.string().nullish() }).nullish(),
  output: z.array(item),
  usage: z
    .object({
      input_tokens: count,
      output_tokens: count,
      input_tokens_details: z.object({ cached_tokens: count }).nullish(),
    })
    .nullish()
    .catch(null),
});

type Item = z.infer<typeof item>;

export function readResponsesReply(body: string, request: ModelRequest): Attempt<Answer> {
  const { data } = response.safeParse(parseJson(body));
  if (!data) return { ok: false, failure: readFailure(200, body) };

  const refusal = data.output.flatMap(partsOf).find(({ type }) => type === "refusal");
  if (refusal) return { ok: false, failure: { kind: "refused", words: refusal.refusal || "it gave no reason" } };
  if (data.incomplete_details?.reason === "content_filter") return { ok: false, failure: filtered };

  const usage = {
    input: data.usage?.input_tokens ?? 0,
    cached: data.usage?.input_tokens_details?.cached_tokens ?? 0,
    output: data.usage?.output_tokens ?? 0,
  };
  const cutOff = [data, ...data.output].some(({ status }) => status === "incomplete");
  return { ok: true, value: { reply: toReply(data.output, cutOff, request.messages), usage } };
}

function toReply(output: Item[], cutOff: boolean, earlier: readonly Message[]): Reply {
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
