// The least that an ACP agent can be. It does what its model says, so a script decides how it behaves.
// It runs in the sandbox, where there are no packages.
import { spawn, spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { createInterface } from "node:readline";

/** JSON-RPC over lines. */
function peer(input, output, methods = {}) {
  const waiting = new Map();
  const send = (message) => output.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  createInterface({ input }).on("line", async (line) => {
    const { id, method, params, result } = JSON.parse(line);
    if (!method) return waiting.get(id)(result);
    await methods[method](params).then(
      (result) => send({ id, result }),
      ({ message }) => send({ id, error: { code: -32603, message } }),
    );
  });
  const request = (method, params) =>
    new Promise((resolve) => send({ id: waiting.set(waiting.size, resolve).size - 1, method, params }));
  return { request, notify: (method, params) => send({ method, params }) };
}

const own = {
  write_file({ path, content }) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return "Written.";
  },
  run: ({ command }) => spawnSync("bash", ["-c", `exec 2>&1; ${command}`], { encoding: "utf8" }).stdout,
  crash() {
    console.error("Segmentation fault in the agent");
    process.exit(3);
  },
  hang: () => new Promise(() => setInterval(() => {}, 1000)),
};

const sessionId = "only";
const messages = [];
let mcp;
let tools;

async function ask() {
  const { OPENAI_BASE_URL, OPENAI_API_KEY, PLANFIRST_AGENT_MODEL } = process.env;
  const response = await fetch(`${OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${OPENAI_API_KEY}` },
    body: JSON.stringify({ model: PLANFIRST_AGENT_MODEL, tools, messages }),
  });
  // As Codex does, it passes a failure off as its answer.
  if (!response.ok) return { role: "assistant", content: await response.text() };
  const { role, content, tool_calls } = (await response.json()).choices[0].message;
  return { role, content, tool_calls };
}

async function use({ id, function: { name, arguments: json } }) {
  const input = JSON.parse(json);
  const toolCall = { toolCallId: id, title: name, name, rawInput: input };
  update({ sessionUpdate: "tool_call", ...toolCall });
  const options = ["reject_once", "allow_once"].map((kind) => ({ kind, name: kind, optionId: kind }));
  const { outcome } = await client.request("session/request_permission", { sessionId, toolCall, options });
  if (outcome.optionId !== "allow_once") throw new Error("Not allowed.");
  const text = own[name]
    ? await own[name](input)
    : (await mcp.request("tools/call", { name, arguments: input })).content[0].text;
  const content = [{ type: "content", content: { type: "text", text } }];
  update({ sessionUpdate: "tool_call_update", toolCallId: id, status: "completed", content });
  messages.push({ role: "tool", tool_call_id: id, content: text || "(nothing)" });
}

const update = (update) => client.notify("session/update", { sessionId, update });

const client = peer(process.stdin, process.stdout, {
  initialize: async () => ({ protocolVersion: 1 }),
  async "session/new"({ cwd, mcpServers: [{ command, args }] }) {
    if (cwd !== process.cwd()) throw new Error(`It was started in ${process.cwd()}, not in ${cwd}.`);
    const server = spawn(command, args);
    mcp = peer(server.stdout, server.stdin);
    const clientInfo = { name: "small-agent", version: "1" };
    await mcp.request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
    const offered = (await mcp.request("tools/list")).tools.map(({ name }) => name);
    const parameters = { type: "object", properties: {} };
    tools = [...Object.keys(own), ...offered].map((name) => ({ type: "function", function: { name, parameters } }));
    return { sessionId };
  },
  async "session/prompt"({ prompt: [{ text }] }) {
    messages.push({ role: "user", content: text });
    for (;;) {
      const reply = await ask();
      messages.push(reply);
      for (const text of reply.content?.split(/(?<= )/) ?? []) {
        update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
      }
      if (!reply.tool_calls) return { stopReason: "end_turn" };
      for (const call of reply.tool_calls) await use(call);
    }
  },
});
