import nock from "nock";
import { expect, test, vi } from "vitest";
import { readModelSettings } from "../../src/config/model-settings.ts";
import { createModels } from "../../src/model/create-models.ts";
import { apiKey, errorOf, interceptRequests, origin, refusal, speaking } from "./provider.ts";

interceptRequests();

const { ask, provide, hello } = speaking("chat");

function modelsFrom(environment: Record<string, string>) {
  const read = readModelSettings({ OPENAI_API_KEY: apiKey, ...environment });
  if (read.kind === "invalid") throw new Error(read.problems.join("\n"));
  const warn = vi.fn();
  return { ...createModels(read.settings, warn, { retryDelayMs: 0 }), warn };
}

/** Prepares a reply at exactly this address, in the form that its path calls for. */
function serve(address: string, options: nock.Options, inputTokens?: number) {
  const { origin, pathname } = new URL(address);
  const { saying } = speaking(pathname.endsWith("/responses") ? "responses" : "chat");
  nock(origin, options)
    .post(pathname)
    .reply(...saying({ text: "Hello", inputTokens }));
}

test.each([
  ["", "", "https://api.openai.com/v1/responses"],
  ["https://api.openai.com", "", "https://api.openai.com/v1/responses"],
  ["https://eu.api.openai.com/v1/", "", "https://eu.api.openai.com/v1/responses"],
  ["", "chat", "https://api.openai.com/v1/chat/completions"],
  ["https://openrouter.ai/api/v1", "", "https://openrouter.ai/api/v1/chat/completions"],
  ["https://api.anthropic.com/v1/", "chat", "https://api.anthropic.com/v1/chat/completions"],
  ["https://api.openai.com.models.test/v1", "", "https://api.openai.com.models.test/v1/chat/completions"],
  ["http://models.test:11434", "", "http://models.test:11434/v1/chat/completions"],
  [`${origin}/v1beta/openai/`, "", `${origin}/v1beta/openai/chat/completions`],
  [`${origin}/v1/chat/completions`, "", `${origin}/v1/chat/completions`],
  [`${origin}/v1`, "responses", `${origin}/v1/responses`],
])("the base URL %j with the API %j leads to %s", async (OPENAI_BASE_URL, PLANFIRST_MODEL_API, address) => {
  serve(address, { reqheaders: { authorization: `Bearer ${apiKey}` }, badheaders: ["api-key"] });
  const { planner } = modelsFrom({ OPENAI_BASE_URL, PLANFIRST_MODEL_API });
  expect((await ask(planner)).reply.text).toBe("Hello");
});

test.each([
  "https://example.openai.azure.com",
  "https://example.openai.azure.com/openai/v1/",
  "https://example.openai.azure.us/openai/deployments/d/chat/completions?api-version=2024-10-21",
  "https://example.cognitiveservices.azure.com/openai/responses?api-version=2025-04-01-preview",
  "https://example.services.ai.azure.com/openai/v1",
])("Azure's %s gets Responses at its v1 path, with its own key header", async (OPENAI_BASE_URL) => {
  const address = new URL("/openai/v1/responses", OPENAI_BASE_URL).href;
  serve(address, { reqheaders: { "api-key": apiKey }, badheaders: ["authorization"] });
  expect((await ask(modelsFrom({ OPENAI_BASE_URL }).planner)).reply.text).toBe("Hello");
});

test("both roles share PLANFIRST_MODEL", () => {
  const { planner, implementer, warn } = modelsFrom({ PLANFIRST_MODEL: "m1" });
  expect(planner).toMatchObject({ name: "m1", contextTokens: 128_000 });
  expect(implementer).toBe(planner);
  expect(warn).not.toHaveBeenCalled();
});

test.each([
  ["planner", "implementer", "PLANFIRST_PLANNER_MODEL"],
  ["implementer", "planner", "PLANFIRST_IMPLEMENTER_MODEL"],
])("the %s can have a model of its own, and an error names the right variable", async (role, other, variable) => {
  const models = modelsFrom({ OPENAI_BASE_URL: `${origin}/v1`, PLANFIRST_MODEL: "common", [variable]: "own" });
  const bodies = provide(refusal(404, "Unknown"), refusal(404, "Unknown"));
  expect((await errorOf(ask(models[role]))).message).toContain(`Check ${variable},`);
  expect((await errorOf(ask(models[other]))).message).toContain("Check PLANFIRST_MODEL,");
  expect(bodies.map(({ model }) => model)).toEqual(["own", "common"]);
});

test.each([
  ["PLANFIRST_MODEL_API", "completions", "must be one of responses, chat"],
  ["PLANFIRST_REASONING_EFFORT", "hard", "must be one of none,"],
  ["PLANFIRST_CONTEXT_TOKENS", "64k", "must be a whole number"],
  ["PLANFIRST_CONTEXT_TOKENS", "4096", "must be 16000 or more"],
])("%s=%s is refused", (variable, value, problem) => {
  expect(() => modelsFrom({ [variable]: value })).toThrow(`${variable} ${problem}`);
});

test.each(["https://api.anthropic.com", "https://api.anthropic.com/v1/", "https://api.anthropic.com/v1/messages"])(
  "%s gets Anthropic's own API",
  async (OPENAI_BASE_URL) => {
    nock("https://api.anthropic.com", { reqheaders: { "anthropic-version": /\d/ } })
      .post("/v1/messages")
      .reply(401, { type: "error", error: { type: "authentication_error", message: "Invalid key" } });
    const { planner, warn } = modelsFrom({ OPENAI_BASE_URL });
    expect((await errorOf(ask(planner))).kind).toBe("wrong-key");
    expect(warn).not.toHaveBeenCalled();
  },
);

test.each([
  ["gpt-6.1-sol", "", "", 272_000],
  ["gpt-6.1-sol", `${origin}/v1`, "", 272_000],
  ["anthropic/claude-opus-5.5", "https://openrouter.ai/api/v1", "", 1_000_000],
  ["claude-opus-5-5", "https://api.anthropic.com", "64000", 64_000],
  ["gpt-4", "https://example.openai.azure.com", "", 128_000],
  ["home-made", "", "", 128_000],
])("%s at %j, with the setting %j, has a window of %i", (PLANFIRST_MODEL, OPENAI_BASE_URL, setting, tokens) => {
  const { planner } = modelsFrom({ PLANFIRST_MODEL, OPENAI_BASE_URL, PLANFIRST_CONTEXT_TOKENS: setting });
  expect(planner.contextTokens).toBe(tokens);
});

test("with Anthropic's API and no base URL, the key goes to Anthropic", async () => {
  nock("https://api.anthropic.com").post("/v1/messages").reply(401, {});
  expect((await errorOf(ask(modelsFrom({ PLANFIRST_MODEL_API: "anthropic" }).planner))).kind).toBe("wrong-key");
});

test("Anthropic's OpenAI-compatible API gets a warning about cost", () => {
  const { warn } = modelsFrom({ OPENAI_BASE_URL: "https://api.anthropic.com/v1/", PLANFIRST_MODEL_API: "chat" });
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/caches no prompts.*cost/)]]);
});

const ollama = { OPENAI_BASE_URL: "http://models.test:11434/v1" };

test("Ollama's small default window gets a warning, until a large one is declared", () => {
  expect(modelsFrom(ollama).warn.mock.calls).toEqual([[expect.stringContaining("OLLAMA_CONTEXT_LENGTH=64000")]]);
  const { warn, planner } = modelsFrom({ ...ollama, PLANFIRST_CONTEXT_TOKENS: "100000" });
  expect(warn).not.toHaveBeenCalled();
  expect(planner.contextTokens).toBe(100_000);
});

test("input that Ollama dropped is an overflow on Responses too, where only its port tells who it is", async () => {
  serve(`${ollama.OPENAI_BASE_URL}/responses`, {}, 2050);
  const { planner } = modelsFrom({ ...ollama, PLANFIRST_MODEL_API: "responses" });
  expect((await errorOf(ask(planner, [{ role: "user", text: "word ".repeat(4000) }]))).kind).toBe("overflow");
});

test("every wait is reported with its cause and its try, however often it recurs, and without the key", async () => {
  const { planner, warn } = modelsFrom({ OPENAI_BASE_URL: `${origin}/v1` });
  const limited = refusal(429, `Slow down, ${apiKey}`);
  provide(limited, refusal(503, "Busy"), hello, limited, hello);
  await ask(planner);
  await ask(planner);
  const first = expect.stringMatching(/HTTP 429: Slow down, \[hidden\].* try 1 of 7; the next is in 0 s/);
  expect(warn.mock.calls).toEqual([[first], [expect.stringMatching(/HTTP 503: Busy.* try 2 of 3/)], [first]]);
});
