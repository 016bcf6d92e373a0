import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";

/** What the model does next, before an agent's own tools and an API give it a form. */
export type Move = { run: string } | { tool: string; input: object } | { say: string };

type Call = { id: string; name: string; input: object };

/** Each reply has these counts, in its API's own words. */
export const counts = { input: 1000, cached: 400, output: 50 };

const sse = (events: object[]) =>
  events
    .map((event) => `${"type" in event ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`)
    .join("");

function messages(said: Call | string) {
  const isText = typeof said === "string";
  const usage = { input_tokens: 600, cache_read_input_tokens: 400, output_tokens: 1 };
  const block = isText ? { type: "text", text: "" } : { type: "tool_use", ...said, input: {} };
  const delta = isText
    ? { type: "text_delta", text: said }
    : { type: "input_json_delta", partial_json: JSON.stringify(said.input) };
  const id = `msg_${randomBytes(8).toString("hex")}`;
  return sse([
    {
      type: "message_start",
      message: { id, type: "message", role: "assistant", model: "scripted", content: [], usage },
    },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: isText ? "end_turn" : "tool_use" }, usage: { output_tokens: 50 } },
    { type: "message_stop" },
  ]);
}

/** Current models of Codex have one tool, which runs JavaScript. */
function responses(said: Call | string) {
  const id = randomBytes(8).toString("hex");
  const item =
    typeof said === "string"
      ? { type: "message", id, role: "assistant", content: [{ type: "output_text", text: said }] }
      : {
          type: "custom_tool_call",
          call_id: said.id,
          name: "exec",
          input: `text(await tools.${said.name}(${JSON.stringify(said.input)}));`,
        };
  const usage = {
    input_tokens: 1000,
    input_tokens_details: { cached_tokens: 400 },
    output_tokens: 50,
    total_tokens: 1050,
  };
  return sse([
    { type: "response.created", response: { id } },
    { type: "response.output_item.added", item: { ...item, ...(typeof said === "string" && { content: [] }) } },
    ...(typeof said === "string" ? [{ type: "response.output_text.delta", item_id: id, delta: said }] : []),
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id, usage } },
  ]);
}

function chat(said: Call | string) {
  const isText = typeof said === "string";
  const delta = isText
    ? { content: said }
    : {
        tool_calls: [
          {
            index: 0,
            id: said.id,
            type: "function",
            function: { name: said.name, arguments: JSON.stringify(said.input) },
          },
        ],
      };
  const usage = { prompt_tokens: 1000, prompt_tokens_details: { cached_tokens: 400 }, completion_tokens: 50 };
  const choices = [{ index: 0, delta: { role: "assistant", ...delta }, finish_reason: isText ? "stop" : "tool_calls" }];
  return `${sse([{ choices }, { choices: [], usage }])}data: [DONE]\n\n`;
}

function gemini(said: Call | string) {
  const part =
    typeof said === "string" ? { text: said } : { functionCall: { id: said.id, name: said.name, args: said.input } };
  const usageMetadata = { promptTokenCount: 1000, cachedContentTokenCount: 400, candidatesTokenCount: 50 };
  return sse([{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }], usageMetadata }]);
}

/** One agent speaks each API here, so the API also says what its tools are called. */
const apis = [
  {
    path: /\/messages/,
    write: messages,
    key: "x-api-key",
    shell: "Bash",
    argument: "command",
    mcp: "mcp__planfirst__",
  },
  {
    path: /\/responses/,
    write: responses,
    key: "authorization",
    shell: "exec_command",
    argument: "cmd",
    mcp: "mcp__planfirst__",
  },
  {
    path: /\/chat\/completions/,
    write: chat,
    key: "authorization",
    shell: "bash",
    argument: "command",
    mcp: "planfirst_",
  },
  {
    path: /:streamGenerateContent/,
    write: gemini,
    key: "x-goog-api-key",
    shell: "run_shell_command",
    argument: "command",
    mcp: "mcp_planfirst_",
  },
];

/** Streams as Anthropic, OpenAI and Google do. `script` gets the request's body, and how many moves it holds. */
export async function startProvider(script: (body: string, step: number) => Move) {
  const apiKey = `sk-${randomBytes(20).toString("hex")}`;
  const answered: string[] = [];
  const server = createServer(async (request, response) => {
    const body = await readText(request).catch(() => "");
    const api = apis.find(({ path }) => path.test(request.url ?? ""));
    if (!api || /count_tokens/.test(request.url ?? "")) return response.writeHead(404).end("{}");
    if (!String(request.headers[api.key]).endsWith(apiKey)) return response.writeHead(401).end("{}");
    const step = new Set(body.match(/move_\d+/g)).size;
    // A side call for a title offers no shell, or in Codex one that cannot be used.
    const move =
      body.includes(api.shell) && !body.includes("generate a very short title")
        ? script(body, step)
        : { say: "A title" };
    const id = `move_${step}`;
    const said =
      "say" in move
        ? move.say
        : "run" in move
          ? {
              id,
              name: api.shell,
              input: { [api.argument]: move.run, ...(api.argument === "command" && { description: "Run it" }) },
            }
          : { id, name: api.mcp + move.tool, input: move.input };
    answered.push(body);
    response.writeHead(200, { "content-type": "text/event-stream" }).end(api.write(said));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return { baseUrl, apiKey, answered, close: () => server.close().closeAllConnections() };
}
