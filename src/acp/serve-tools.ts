import type { Duplex } from "node:stream";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import type { Tool } from "../agent/tool.ts";

/** The SDK holds a line in memory until it ends. */
const MAX_BYTES = 8 * 2 ** 20;

/** Offers tools over MCP on a connection from the sandbox. `call` gives what the agent is told. */
export function serveTools<Outcome>(
  connection: Duplex,
  tools: Tool<Outcome>[],
  call: (tool: Tool<Outcome>, input: Record<string, unknown>) => Promise<string>,
): Promise<void> {
  const server = new Server({ name: "planfirst", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: tools.map(({ name, description, parameters }) => ({
      name,
      description,
      inputSchema: { ...parameters, type: "object" },
    })),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const tool = tools.find(({ name }) => name === params.name);
    const text = tool ? await call(tool, params.arguments ?? {}) : `There is no tool named ${params.name}.`;
    return { content: [{ type: "text", text }] };
  });
  let bytes = 0;
  connection.on("data", ({ length }: Buffer) => {
    bytes += length;
    if (bytes > MAX_BYTES) connection.destroy();
  });
  return server.connect(new StdioServerTransport(connection, connection));
}
