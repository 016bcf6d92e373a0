import { z } from "zod";
import type { Usage } from "../run/usage.ts";
import { parseJsonAs } from "../text/json.ts";

type Counts = Usage & { cacheWrites: number };

/** One API of a provider, as an agent calls it. */
type Api = { name: string; path: RegExp; keyHeader: string; counts: z.ZodType<Counts> };

const count = z.number().nonnegative().catch(0);
const details = z
  .object({ cached_tokens: count, cache_write_tokens: count })
  .catch({ cached_tokens: 0, cache_write_tokens: 0 });
const openAiCounts = (input: number, output: number, cache: z.infer<typeof details>): Counts => ({
  input,
  output,
  cached: cache.cached_tokens,
  cacheWrites: cache.cache_write_tokens,
});

const apis: Api[] = [
  {
    name: "Messages",
    path: /^\/v1(?<rest>\/messages(?<free>\/count_tokens)?)$/,
    keyHeader: "x-api-key",
    counts: z
      .object({
        input_tokens: count,
        output_tokens: count,
        cache_read_input_tokens: count,
        cache_creation_input_tokens: count,
      })
      .transform(({ cache_read_input_tokens: cached, cache_creation_input_tokens: cacheWrites, ...own }) => ({
        input: own.input_tokens + cached + cacheWrites,
        output: own.output_tokens,
        cached,
        cacheWrites,
      })),
  },
  {
    name: "Responses",
    path: /^\/v1(?<rest>\/responses(\/compact)?)$/,
    keyHeader: "authorization",
    counts: z
      .object({ input_tokens: count, output_tokens: count, input_tokens_details: details })
      .transform((usage) => openAiCounts(usage.input_tokens, usage.output_tokens, usage.input_tokens_details)),
  },
  {
    name: "Chat Completions",
    path: /^\/v1(?<rest>\/chat\/completions)$/,
    keyHeader: "authorization",
    counts: z
      .object({ prompt_tokens: count, completion_tokens: count, prompt_tokens_details: details })
      .transform((usage) => openAiCounts(usage.prompt_tokens, usage.completion_tokens, usage.prompt_tokens_details)),
  },
  {
    name: "Gemini",
    path: /^\/v1(beta)?(?<rest>\/models\/(?<model>[\w.-]+):(generateContent|streamGenerateContent|(?<free>countTokens)))$/,
    keyHeader: "x-goog-api-key",
    counts: z
      .object({
        promptTokenCount: count,
        candidatesTokenCount: count,
        thoughtsTokenCount: count,
        cachedContentTokenCount: count,
      })
      .transform((usage) => ({
        input: usage.promptTokenCount,
        output: usage.candidatesTokenCount + usage.thoughtsTokenCount,
        cached: usage.cachedContentTokenCount,
        cacheWrites: 0,
      })),
  },
];

/** A request that may go to the provider. `path` follows the base URL. One that `isFree` only counts tokens. */
export type Call = { kind: "call"; api: Api; path: string; model: string; body: string; isFree: boolean };

const requestBody = z.looseObject({ model: z.string().optional() });

/** The kinds of tool that the agent runs itself. Any other runs at the provider, which has a network. */
const ownTool = /^(function|custom|namespace|local_shell|apply_patch|tool_search.*|functionDeclarations)$/;

export function judgeRequest(method: string, path: string, text: string): Call | { kind: "refused"; reason: string } {
  const refused = (reason: string) => ({ kind: "refused", reason: `planfirst's relay ${reason}` }) as const;
  const api = apis.find((each) => each.path.test(path));
  if (method !== "POST" || !api) return refused("passes on only calls of a model.");
  const { rest = "", free, model: inPath } = api.path.exec(path)?.groups ?? {};
  const body = parseJsonAs(requestBody, text);
  const model = inPath ?? body?.model;
  if (!body || !model) return refused("needs a JSON body that names a model.");

  const kinds = toolsIn(body).flatMap((tool) => (inPath ? Object.keys(tool) : String(tool.type ?? "custom")));
  const elsewhere = ["mcp_servers", "web_search_options", "background", "plugins"].filter((name) => body[name]);
  const [remote] = [...kinds.filter((kind) => !ownTool.test(kind)), ...elsewhere];
  if (remote) return refused(`does not pass on ${JSON.stringify(remote)}, which runs at the provider.`);
  // A stream of Chat Completions holds no counts unless it is asked to.
  const counted = api.name === "Chat Completions" && body.stream ? { stream_options: { include_usage: true } } : {};
  return { kind: "call", api, path: rest, model, body: JSON.stringify({ ...body, ...counted }), isFree: Boolean(free) };
}

/** The Responses API also takes tools inside a namespace, and as an item of the conversation. */
function toolsIn({ tools, input }: Record<string, unknown>): Record<string, unknown>[] {
  const [own = [], items = []] = [tools, input].map((list) => [list ?? []].flat().map((each) => Object(each)));
  return [...own, ...[...own, ...items].flatMap((each) => toolsIn({ tools: each.tools }))];
}

const fields = z.record(z.string(), z.unknown()).nullish().catch(null);
const holder = z.object({ usage: fields, error: fields }).nullish().catch(null);
const event = z.object({ usage: fields, usageMetadata: fields, error: fields, message: holder, response: holder });

/** Those of a reply's events that may have this field. A reply that is not streamed is one event, or a list of them. */
function eventsWith(field: string, reply: string): z.infer<typeof event>[] {
  const lines = (): string[] => [...reply.matchAll(/^data:(.*)/gm)].map(([, data = ""]) => data);
  return (/^\s*[[{]/.test(reply) ? [reply] : lines())
    .filter((text) => text.includes(`"${field}`))
    .flatMap((text) => parseJsonAs(z.union([event.array(), event]), text) ?? []);
}

/** A provider can fail after it has said 200. */
export function errorIn(reply: string): string | null {
  const [error] = eventsWith("error", reply).flatMap((each) => each.error ?? each.response?.error ?? []);
  return error ? JSON.stringify({ error }) : null;
}

/**
 * The tokens of a whole reply. Every API repeats its counts as they grow, so the last of each holds.
 * A reply without any is estimated from its length, so that none is free.
 */
export function countTokens({ api, body }: Call, reply: string): Counts {
  const reported = eventsWith("usage", reply).flatMap((each) =>
    Object.entries(each.usage ?? each.usageMetadata ?? each.message?.usage ?? each.response?.usage ?? {}),
  );
  const counts = api.counts.parse(Object.fromEntries(reported.filter(([, value]) => value)));
  if (counts.input + counts.output > 0) return counts;
  return { ...counts, input: Math.ceil(body.length / 4), output: Math.ceil(reply.length / 4) };
}
