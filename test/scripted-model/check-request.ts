import { Ajv2020 } from "ajv/dist/2020.js";
import { z } from "zod";

const ajv = new Ajv2020();

export const name = z.string().regex(/^[\w-]{1,64}$/);
export const text = z
  .string()
  .regex(/\S/, "must not be empty")
  .refine((value) => !/\p{Surrogate}/u.test(value), "must not hold half of a surrogate pair");

export const json = z.string().refine(isJson, "must be JSON");

export const effort = z.enum(["none", "minimal", "low", "medium", "high", "xhigh", "max"]);

const toolCall = z.object({
  id: z.string().min(1),
  type: z.literal("function"),
  function: z.object({ name, arguments: json }),
});

export const dataUrl = z.string().regex(/^data:image\/(png|jpeg|gif|webp);base64,[\w+/]+=*$/);

/** A text and its images read as that text, with a line for each image. */
export const withImages = (textPart: z.ZodType<{ text: string }>, imagePart: z.ZodType<string>) =>
  z
    .tuple([textPart], imagePart)
    .transform(([first, ...images]) => [first.text, ...images.map((url) => `[${url}]`)].join("\n"));

const imagePart = z.strictObject({ type: z.literal("image_url"), image_url: z.strictObject({ url: dataUrl }) });
const parts = withImages(
  z.strictObject({ type: z.literal("text"), text }),
  imagePart.transform(({ image_url }) => image_url.url),
);

const message = z.discriminatedUnion("role", [
  z.object({ role: z.enum(["system", "developer"]), content: text }),
  z.object({ role: z.literal("user"), content: z.union([text, parts]) }),
  z.object({ role: z.literal("tool"), tool_call_id: z.string(), content: text }),
  z
    .object({
      role: z.literal("assistant"),
      content: z.string().nullish(),
      tool_calls: z.array(toolCall).min(1).optional(),
    })
    .refine(({ content, tool_calls }) => content?.trim() || tool_calls, "must have content or tool_calls"),
]);

export const parameters = z
  .looseObject({ type: z.literal("object") })
  .refine((schema) => ajv.validate("https://json-schema.org/draft/2020-12/schema", schema), "must be a JSON Schema")
  .refine((schema) => !["anyOf", "oneOf", "allOf", "enum", "not"].some((key) => key in schema), "must be one object");

const tool = z.object({
  type: z.literal("function"),
  function: z.object({ name, description: z.string().optional(), parameters }),
});

const request = z.strictObject({
  model: z.string().min(1),
  messages: z.array(message).min(1),
  tools: z.array(tool).min(1).max(128).optional(),
  reasoning_effort: effort.optional(),
  // OpenRouter's, for Claude.
  cache_control: z.strictObject({ type: z.literal("ephemeral") }).optional(),
});

export type ChatMessage = z.infer<typeof message>;
export type ChatRequest = z.infer<typeof request>;

export type Checked<Request> = { request: Request } | { problem: string };

/** Applies the rules of the strictest servers, so that a conversation which passes here passes anywhere. */
export function checkRequest(body: string): Checked<ChatRequest> {
  const checked = checkShape(request, body);
  return "problem" in checked ? checked : checkConversation(checked.request);
}

export function checkShape<Request>(schema: z.ZodType<Request>, body: string): Checked<Request> {
  if (!isJson(body)) return { problem: "The request's body is not JSON." };
  const parsed = schema.safeParse(JSON.parse(body));
  if (parsed.success) return { request: parsed.data };
  const problems = parsed.error.issues.map(({ path, message }) => `Invalid '${path.join(".")}': ${message}.`);
  return { problem: problems.join(" ") };
}

/** The rules that both APIs share. */
export function checkConversation(request: ChatRequest): Checked<ChatRequest> {
  const names = (request.tools ?? []).map((each) => each.function.name);
  const repeated = names.find((each, index) => names.indexOf(each) !== index);
  const problem = repeated ? `Duplicate tool name '${repeated}'.` : orderProblem(request.messages);
  return problem ? { problem } : { request };
}

function orderProblem(messages: ChatMessage[]): string | null {
  const ids = new Set<string>();
  const unanswered = new Set<string>();
  for (const [index, message] of messages.entries()) {
    if (message.role === "tool") {
      if (unanswered.delete(message.tool_call_id)) continue;
      return `Invalid 'messages.${index}': a tool message must answer an open call, and '${message.tool_call_id}' is not one.`;
    }
    if (unanswered.size > 0) break;
    if (message.role === "system" && index > 0) return `Invalid 'messages.${index}': a system message must come first.`;
    for (const { id } of message.role === "assistant" ? (message.tool_calls ?? []) : []) {
      if (ids.has(id)) return `Invalid 'messages.${index}': duplicate tool call id '${id}'.`;
      ids.add(id);
      unanswered.add(id);
    }
  }
  if (unanswered.size > 0) return `Tool messages must follow their calls. Unanswered: ${[...unanswered].join(", ")}.`;
  if (!messages.some(({ role }) => role === "user")) return "The conversation has no user message.";
  return messages.at(-1)?.role === "assistant" ? "The conversation must end with a user or tool message." : null;
}

function isJson(value: string): boolean {
  try {
    JSON.parse(value);
    return true;
  } catch {
    return false;
  }
}
