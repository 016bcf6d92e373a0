import { createHash } from "node:crypto";
import { z } from "zod";
import {
  type ChatMessage,
  type ChatRequest,
  type Checked,
  checkConversation,
  checkShape,
  dataUrl,
  effort,
  json,
  name,
  parameters,
  text,
  withImages,
} from "./check-request.ts";

const id = (prefix: string) => z.string().startsWith(`${prefix}_`);
const callId = z.string().min(1).max(64);
const status = z.enum(["in_progress", "completed", "incomplete"]).optional();

const imagePart = z.strictObject({ type: z.literal("input_image"), image_url: dataUrl, detail: z.literal("auto") });
const parts = withImages(
  z.strictObject({ type: z.literal("input_text"), text }),
  imagePart.transform(({ image_url }) => image_url),
);

const message = z.discriminatedUnion("role", [
  z.strictObject({ type: z.literal("message"), role: z.enum(["system", "developer"]), content: text }),
  z.strictObject({ type: z.literal("message"), role: z.literal("user"), content: z.union([text, parts]) }),
  z.strictObject({
    type: z.literal("message"),
    role: z.literal("assistant"),
    id: id("msg").optional(),
    status,
    phase: z.enum(["commentary", "final_answer"]).nullish(),
    content: z.array(z.object({ type: z.literal("output_text"), text: z.string() })),
  }),
]);

const item = z.discriminatedUnion("type", [
  message,
  z.strictObject({
    type: z.literal("reasoning"),
    id: id("rs"),
    summary: z.array(z.unknown()),
    encrypted_content: z.string().nullish(),
  }),
  z.strictObject({
    type: z.literal("function_call"),
    id: id("fc").optional(),
    status,
    call_id: callId,
    name,
    arguments: json,
  }),
  z.strictObject({ type: z.literal("function_call_output"), call_id: callId, output: text }),
]);

const tool = z
  .strictObject({
    type: z.literal("function"),
    name,
    description: z.string().optional(),
    parameters,
    strict: z.boolean(),
  })
  .refine((each) => !each.strict || each.parameters.additionalProperties === false, "must be closed to be strict");

const request = z.strictObject({
  model: z.string().min(1),
  store: z.literal(false),
  include: z.array(z.literal("reasoning.encrypted_content")).optional(),
  prompt_cache_key: z.string().max(64).optional(),
  reasoning: z.strictObject({ effort }).optional(),
  tools: z.array(tool).min(1).max(128).optional(),
  instructions: text.optional(),
  input: z.array(item).min(1),
});

type Item = z.infer<typeof item>;

/** Stands for encrypted reasoning: only the model that wrote it can read it. */
export function sealed(reasoningId: string, model: string): string {
  return createHash("sha256").update(`${reasoningId} ${model}`).digest("base64");
}

/** The rules of a Responses server that stores nothing. Gives the request as Chat Completions would have it. */
export function checkResponsesRequest(body: string): Checked<ChatRequest> {
  const checked = checkShape(request, body);
  if ("problem" in checked) return checked;
  const { model, instructions, input, tools } = checked.request;
  const problem = input.map((each, at) => reasoningProblem(each, input[at - 1], input[at + 1], model)).find(Boolean);
  if (problem) return { problem };
  return checkConversation({
    model,
    messages: [...(instructions ? [{ role: "system" as const, content: instructions }] : []), ...toMessages(input)],
    tools: tools?.map((each) => ({ type: "function", function: each })),
  });
}

/** The items of one reply have ids like `rs_<reply>_0` and `fc_<reply>_1`, so no record is needed to pair them. */
function reasoningProblem(item: Item, before: Item | undefined, after: Item | undefined, model: string): string | null {
  if (!("id" in item)) return null;
  const [, reply, place] = item.id.split("_");
  const isAt = (other: Item | undefined, at: number) => other && "id" in other && other.id.endsWith(`_${reply}_${at}`);
  if (item.type !== "reasoning") {
    const lostReasoning = place === "1" && !isAt(before, 0);
    return lostReasoning ? `Item '${item.id}' was provided without its required 'reasoning' item.` : null;
  }
  if (!item.encrypted_content) return `Item '${item.id}' not found. Items are not persisted when \`store\` is false.`;
  if (item.encrypted_content !== sealed(item.id, model)) return "The encrypted content could not be verified.";
  return isAt(after, 1) ? null : `Item '${item.id}' was provided without its required following item.`;
}

function toMessages(input: Item[]): ChatMessage[] {
  const messages: ChatMessage[] = [];
  const reply = () => {
    if (messages.at(-1)?.role !== "assistant") messages.push({ role: "assistant", content: null });
    return messages.at(-1) as Extract<ChatMessage, { role: "assistant" }>;
  };
  for (const item of input) {
    if (item.type === "function_call_output") {
      messages.push({ role: "tool", tool_call_id: item.call_id, content: item.output });
    } else if (item.type === "function_call") {
      const call = { name: item.name, arguments: item.arguments };
      reply().tool_calls = [...(reply().tool_calls ?? []), { id: item.call_id, type: "function", function: call }];
    } else if (item.type === "message") {
      if (item.role === "assistant") reply().content = item.content.map(({ text }) => text).join("");
      else messages.push({ role: item.role, content: item.content });
    }
  }
  return messages;
}
