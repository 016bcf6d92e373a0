import { z } from "zod";
import { parseJsonAs } from "../text/json.ts";
import { type AgentPreset, agentPresets } from "./agent-presets.ts";
import { oneOf, url } from "./variables.ts";

const texts = z.record(z.string(), z.string()).default({});
const allowedTools = { planner: z.string().array().default([]), implementer: z.string().array().default([]) };

export type McpServerSettings = z.infer<typeof mcpServer>;
const mcpServer = z.union([
  z.strictObject({ command: z.string(), args: z.string().array().default([]), env: texts, ...allowedTools }),
  z.strictObject({ url: z.url({ protocol: /^https?$/ }), headers: texts, ...allowedTools }),
]);

const mcpServers = z.string().transform((text, context) => {
  const servers = parseJsonAs(z.record(z.string().regex(/^[\w-]{1,20}$/), mcpServer), text);
  const problem = !servers
    ? 'must be JSON that gives each server a short name and a `url` or a `command`, such as {"docs": {"url": "https://docs.example.com/mcp", "planner": ["search"]}}.'
    : Object.values(servers).some(({ planner, implementer }) => planner.length + implementer.length === 0) &&
      "has a server with no allowed tool. List its tools under `planner`, `implementer` or both.";
  if (problem) context.addIssue(problem);
  return servers ?? z.NEVER;
});

export const agentVariables = z.object({
  PLANFIRST_AGENT: oneOf("built-in", "claude", "codex", "gemini", "opencode", "acp").default("built-in"),
  PLANFIRST_AGENT_COMMAND: z.string().trim().optional(),
  PLANFIRST_AGENT_MODEL: z
    .string()
    .trim()
    .regex(/^[\w.:/@+-]+$/, "must be a model's name.")
    .optional(),
  PLANFIRST_AGENT_API_KEY: z
    .string()
    .trim()
    .regex(/^[ -~]+$/, "holds a line break or another stray character. Copy it again.")
    .optional(),
  PLANFIRST_AGENT_BASE_URL: url("https://api.anthropic.com/v1")
    .regex(/^[^@]*$/, "must not hold a user name or password.")
    .optional(),
  PLANFIRST_MCP_SERVERS: mcpServers.optional(),
});

/** An outside coding agent. Without a `provider`, it shares that of the built-in loop. */
export type AgentSettings = {
  name: string;
  preset: AgentPreset;
  model: string;
  provider?: { apiKey: string; baseUrl: string };
};

/** `model` is the implementer's. Gives nothing for the built-in loop. */
export function agentSettings(
  env: z.infer<typeof agentVariables>,
  model: string,
  context: z.RefinementCtx,
): AgentSettings | undefined {
  const { PLANFIRST_AGENT: name, PLANFIRST_AGENT_COMMAND: command } = env;
  const { PLANFIRST_AGENT_API_KEY: apiKey, PLANFIRST_AGENT_BASE_URL: baseUrl } = env;
  const refuse = (variable: string, message: string): void =>
    context.addIssue({ code: "custom", path: [variable], message });
  if (name === "built-in") {
    if (command) refuse("PLANFIRST_AGENT_COMMAND", "needs PLANFIRST_AGENT, which is acp for an agent with no preset.");
    return undefined;
  }
  if (name === "acp" && !command)
    refuse("PLANFIRST_AGENT_COMMAND", "is not set. Give the command that starts your agent.");
  // The planner's key is never sent to another host.
  if (baseUrl && !apiKey) refuse("PLANFIRST_AGENT_API_KEY", "is not set. Give the key for PLANFIRST_AGENT_BASE_URL.");
  const preset = { ...agentPresets[name], ...(command && { command }) };
  const provider = apiKey ? { apiKey, baseUrl: baseUrl ?? preset.baseUrl } : undefined;
  return { name, preset, model: env.PLANFIRST_AGENT_MODEL ?? model, provider };
}

/** Others, such as `production`, are words that files hold too, and hiding those would garble them. */
const secretName = /key|token|secret|pass|auth|cookie|credential/i;

/** The credentials that an operator gives to MCP servers, without a scheme such as `Bearer`. */
export function secretsOfServers(servers: Record<string, McpServerSettings> = {}): string[] {
  return Object.values(servers)
    .flatMap((server) => Object.entries("url" in server ? server.headers : server.env))
    .filter(([name, value]) => secretName.test(name) || URL.parse(value)?.password)
    .map(([, value]) => value.replace(/^(Bearer|Basic|Token) /i, ""));
}
