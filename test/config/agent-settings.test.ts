import { expect, test } from "vitest";
import { readModelSettings, secretsOfModels } from "../../src/config/model-settings.ts";

const read = (env) => readModelSettings({ OPENAI_API_KEY: "the-planners-key", PLANFIRST_MODEL: "m", ...env });

test("an agent shares the implementer's model and provider, unless it has a key of its own", () => {
  expect(read({}).settings.agent).toBeUndefined();
  expect(read({ PLANFIRST_AGENT: "codex" }).settings.agent).toMatchObject({ model: "m", provider: undefined });

  const { settings } = read({ PLANFIRST_AGENT: "claude", PLANFIRST_AGENT_API_KEY: "the-agents-key" });
  expect(settings.agent.provider).toEqual({ apiKey: "the-agents-key", baseUrl: "https://api.anthropic.com/v1" });
  expect(secretsOfModels(settings)).toEqual(["the-planners-key", "the-agents-key"]);
});

test("of an MCP server's variables, only its credentials are secrets", () => {
  const env = { NODE_ENV: "production", API_TOKEN: "the-token", DATABASE: "postgres://me:the-password@db/docs" };
  const { settings } = read({ PLANFIRST_MCP_SERVERS: JSON.stringify({ docs: { command: "d", env, planner: ["a"] } }) });
  expect(secretsOfModels(settings)).toEqual(["the-planners-key", env.API_TOKEN, env.DATABASE]);
});

test.each([
  [{ PLANFIRST_AGENT: "cursor" }, "PLANFIRST_AGENT must be one of built-in, claude"],
  [{ PLANFIRST_AGENT: "acp" }, "PLANFIRST_AGENT_COMMAND is not set."],
  [{ PLANFIRST_AGENT_COMMAND: "my-agent" }, "PLANFIRST_AGENT_COMMAND needs PLANFIRST_AGENT"],
  [
    { PLANFIRST_AGENT: "codex", PLANFIRST_AGENT_BASE_URL: "https://example.com" },
    "PLANFIRST_AGENT_API_KEY is not set.",
  ],
  [{ PLANFIRST_AGENT: "codex", PLANFIRST_AGENT_MODEL: 'm"\nnotify = 1' }, "must be a model's name"],
  [{ PLANFIRST_MCP_SERVERS: "{docs: 1}" }, "PLANFIRST_MCP_SERVERS must be JSON"],
  [{ PLANFIRST_MCP_SERVERS: '{"docs": {"command": "docs"}}' }, "no allowed tool"],
])("%j is refused", (env, problem) => {
  expect(read(env).problems).toEqual([expect.stringContaining(problem)]);
});
