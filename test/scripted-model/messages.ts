import { createHash, randomBytes } from "node:crypto";
import { z } from "zod";
import { checkRequest, name, text } from "./check-request.ts";
import { type Conversation, tokensIn } from "./conversation.ts";
import type { Said } from "./replies.ts";

/** Anthropic's Messages API, as a stream. */
export const messages = { check, write };

const cache_control = z.strictObject({ type: z.literal("ephemeral") }).optional();
const textBlock = z.strictObject({ type: z.literal("text"), text, cache_control });
const block = z.discriminatedUnion("type", [
  textBlock,
  z.strictObject({
    type: z.literal("image"),
    source: z.strictObject({
      type: z.literal("base64"),
      media_type: z.string().startsWith("image/"),
      data: z.base64(),
    }),
  }),
  z.strictObject({ type: z.literal("thinking"), thinking: z.string(), signature: z.string() }),
  z.strictObject({ type: z.literal("tool_use"), id: name, name, input: z.looseObject({}) }),
  z.strictObject({ type: z.literal("tool_result"), tool_use_id: name, content: text }),
]);
const requestSchema = z.strictObject({
  model: z.string(),
  max_tokens: z.int().positive(),
  stream: z.literal(true),
  thinking: z.strictObject({ type: z.literal("adaptive") }).optional(),
  output_config: z.strictObject({ effort: z.enum(["low", "medium", "high", "xhigh", "max"]) }).optional(),
  cache_control,
  tools: z
    .strictObject({ name, description: text, input_schema: z.looseObject({}) })
    .array()
    .optional(),
  system: textBlock.array(),
  messages: z.strictObject({ role: z.enum(["user", "assistant"]), content: block.array().min(1) }).array(),
});

/** Thinking is bound to all that came before it. */
function signatureAt(body: string, position: number) {
  const { system, tools, messages } = JSON.parse(body);
  return createHash("sha256")
    .update(JSON.stringify([system, tools, messages.slice(0, position)]))
    .digest("base64");
}

/** Gives the request in the form of Chat Completions, whose rules for calls and their results it shares. */
function check(body: string) {
  const { data, error } = requestSchema.safeParse(JSON.parse(body));
  if (error) return { problem: z.prettifyError(error) };
  const isForged = ({ content }, at) =>
    content.some(({ signature }) => signature && signature !== signatureAt(body, at));
  const forged = data.messages.findIndex(isForged);
  if (forged >= 0) return { problem: `messages.${forged}.content.0: Invalid \`signature\` in \`thinking\` block` };

  const tools = data.tools?.map(({ input_schema: parameters, ...tool }) => ({
    type: "function",
    function: { ...tool, parameters },
  }));
  const asChat = [{ role: "system", content: data.system[0].text }, ...data.messages.flatMap(toChatMessages)];
  return checkRequest(JSON.stringify({ model: data.model, tools, messages: asChat }));
}

function toChatMessages({ role, content }) {
  const images = content.flatMap(({ source }) => (source ? `[data:${source.media_type};base64,${source.data}]` : []));
  if (images.length > 0) return { role, content: [content[0].text, ...images].join("\n") };
  if (role === "user") {
    return content.map(({ text, tool_use_id, content }) =>
      text ? { role, content: text } : { role: "tool", tool_call_id: tool_use_id, content },
    );
  }
  const calls = content
    .filter(({ type }) => type === "tool_use")
    .map(({ id, name, input }) => ({ id, type: "function", function: { name, arguments: JSON.stringify(input) } }));
  return { role, content: content.find(({ text }) => text)?.text, tool_calls: calls.length > 0 ? calls : undefined };
}

/** With `cache_control`, what the request before it held is read from the cache, and the rest is written to it. */
function write({ text, calls }: Said, conversation: Conversation, requests: Conversation[]) {
  const sent = JSON.parse(conversation.body);
  const signature = signatureAt(conversation.body, sent.messages.length);
  const thinking = [
    { type: "thinking", thinking: "", signature: "" },
    { type: "thinking_delta", thinking: "Hm." },
    { type: "signature_delta", signature },
  ];
  const blocks = [
    ...(sent.thinking ? [thinking] : []),
    ...(text
      ? [
          [
            { type: "text", text: "" },
            { type: "text_delta", text },
          ],
        ]
      : []),
    ...calls.map(({ id, name, arguments: partial_json }) => [
      { type: "tool_use", id, name, input: {} },
      { type: "input_json_delta", partial_json },
    ]),
  ];

  const input = tokensIn(conversation.text);
  const earlier = requests.findLast((each) => each !== conversation && conversation.text.startsWith(each.text));
  const read = sent.cache_control ? tokensIn(earlier?.text ?? "") : 0;
  const written = sent.cache_control ? input - read : 0;
  const usage = {
    input_tokens: input - read - written,
    cache_read_input_tokens: read,
    cache_creation_input_tokens: written,
  };
  const message = {
    id: `msg_${randomBytes(8).toString("hex")}`,
    type: "message",
    role: "assistant",
    model: sent.model,
  };
  return asEvents([
    {
      type: "message_start",
      message: { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
    },
    ...blocks.flatMap(([content_block, ...deltas], index) => [
      { type: "content_block_start", index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    {
      type: "message_delta",
      delta: { stop_reason: calls.length > 0 ? "tool_use" : "end_turn" },
      usage: { output_tokens: tokensIn(JSON.stringify([text, calls])) },
    },
    { type: "message_stop" },
  ]);
}

export function asEvents(events: { type: string }[]) {
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
}
