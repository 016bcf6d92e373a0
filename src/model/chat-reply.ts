import { z } from "zod";
import type { Usage } from "../core/usage.ts";
import { readFailure } from "./failure.ts";
import { parseJson } from "./json.ts";
import type { Message, ModelRequest, Reply, ToolCall } from "./model.ts";
import type { Attempt } from "./retry.ts";

// The loose objects keep fields that some servers need back, such as reasoning and thought signatures.
const chatCall = z.looseObject({
  id: z.string().catch(""),
  function: z.looseObject({ name: z.string().catch(""), arguments: z.unknown().optional() }),
});
const chatMessage = z.looseObject({
  content: z.union([z.string(), z.array(z.looseObject({ text: z.string().optional() }))]).nullish(),
  refusal: z.string().nullish(),
  tool_calls: z.array(chatCall).nullish(),
});
const choice = z.object({ message: chatMessage, finish_reason: z.string().nullish(), error: z.unknown().optional() });
const count = z.number().nonnegative().catch(0);
const completion = z.object({
  choices: z.tuple([choice], z.unknown()),
  error: z.null().optional(),
  system_fingerprint: z.unknown().optional(),
  usage: z
    .object({
      prompt_tokens: count,
      completion_tokens: count,
      prompt_tokens_details: z.object({ cached_tokens: count }).nullish(),
    })
    .nullish()
    .catch(null),
});

type ChatCall = z.infer<typeof chatCall>;

/** Reads the body of a 200, which may still hold an error, and repairs what would break later requests. */
export function readChatReply(body: string, request: ModelRequest): Attempt<{ reply: Reply; usage: Usage }> {
  const { data } = completion.safeParse(parseJson(body));
  if (!data) return { ok: false, failure: readFailure(200, body) };

  const [{ message, finish_reason: ending, error }] = data.choices;
  if (error || ending === "error") {
    return { ok: false, failure: readFailure(200, JSON.stringify({ error: error ?? "the reply broke off" })) };
  }
  if (message.refusal || ending === "content_filter") {
    return { ok: false, failure: { kind: "refused", words: message.refusal || "a content filter stopped the reply" } };
  }

  const usage = {
    input: data.usage?.prompt_tokens ?? 0,
    cached: data.usage?.prompt_tokens_details?.cached_tokens ?? 0,
    output: data.usage?.completion_tokens ?? 0,
  };
  // Ollama drops input that does not fit, and only its count shows that.
  if (data.system_fingerprint === "fp_ollama" && usage.input > 0 && usage.input < fewestTokens(request)) {
    const words = `Ollama read only ${usage.input} tokens of it; set OLLAMA_CONTEXT_LENGTH to 64000 or more`;
    return { ok: false, failure: { kind: "overflow", words } };
  }
  return { ok: true, value: { reply: toReply(message, ending === "length", request.messages), usage } };
}

/** Half of what text usually takes, which is a token for four characters. */
function fewestTokens({ system, messages }: ModelRequest): number {
  return messages.reduce((sum, message) => sum + message.text.length, system.length) / 8;
}

function toReply(message: z.infer<typeof chatMessage>, cutOff: boolean, earlier: readonly Message[]): Reply {
  const { tool_calls: sent, ...rest } = message;
  const usedIds = new Set(earlier.flatMap((each) => (each.role === "tool" ? [each.callId] : [])));
  // A cut-off call may parse and still be incomplete, like half of a file.
  const repaired = cutOff ? [] : (sent ?? []).map((call) => repairCall(call, usedIds));
  const said = Array.isArray(rest.content) ? rest.content.map((part) => part.text ?? "").join("") : rest.content;
  // Servers refuse an empty list of calls, and a message with neither calls nor text.
  const body =
    repaired.length > 0
      ? { tool_calls: repaired.map(({ echo }) => echo) }
      : { content: said?.trim() ? rest.content : "(no reply)" };
  return {
    role: "assistant",
    text: (said ?? "").replace(/^\s*<think>.*?(<\/think>|$)/s, "").trim(),
    calls: repaired.map(({ call }) => call),
    cutOff,
    echo: { ...rest, role: "assistant", ...body },
  };
}

function repairCall(sent: ChatCall, usedIds: Set<string>): { call: ToolCall; echo: ChatCall } {
  let id = sent.id;
  // Nine letters and digits suit the strictest servers.
  for (let n = usedIds.size; id === "" || usedIds.has(id); n++) id = `call${String(n).padStart(5, "0")}`;
  usedIds.add(id);

  const given = sent.function.arguments ?? "";
  const json = typeof given === "string" ? given.trim() || "{}" : JSON.stringify(given);
  const input = z.record(z.string(), z.unknown()).safeParse(parseJson(json)).data ?? null;
  // Broken JSON or an invalid name, once in the history, would fail every later request.
  const name = sent.function.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
  return {
    call: { id, name, input },
    echo: { ...sent, id, type: "function", function: { ...sent.function, name, arguments: input ? json : "{}" } },
  };
}
