import { expect, test } from "vitest";
import { billed } from "../../src/model/catalogue.ts";
import { anAgent, aProbe, finish, finished, probe } from "../agent/harness.ts";
import { tokensIn } from "../scripted-model/conversation.ts";
import { fail } from "../scripted-model/replies.ts";

// What particular servers do on Chat Completions, imitated from their documentation and their users' reports.

const named = (name: string) => ({ settings: { model: name, planner: name, implementer: name } });
const answer = (choice: object, rest = {}) => fail(200, { choices: [choice], ...rest });
const calling = (name: string, word: string, more = {}) => ({
  message: { tool_calls: [{ id: `id${word}`, function: { name, arguments: JSON.stringify({ word }) } }], ...more },
});
const pages = () => aProbe((word) => `Page ${word}: ${"some words ".repeat(300)}`).tools;

test.each([
  ["anthropic/claude-opus-5.5", { type: "ephemeral" }],
  ["gpt-6.1-sol", undefined],
])("%s gets the cache_control %j", async (name, mark) => {
  const { run, requests } = await anAgent(() => finish, named(name));
  await run();
  expect(JSON.parse(requests[0].body).cache_control).toEqual(mark);
});

test.each([
  ["anthropic/claude-opus-5.5", false],
  ["gemini-3.8-flash", true],
])("after a compaction, %s is still sent its old thinking: %s", async (name, isSent) => {
  const overflow = fail(400, { error: { message: "prompt is too long" } });
  const { run, requests } = await anAgent(({ step, text }) => {
    if (step < 2) return answer(calling("probe", `${step}`, { reasoning_details: [{ signature: "signed" }] }));
    return text.includes("were cleared") ? finish : overflow;
  }, named(name));
  await run(pages());
  expect(requests.slice(-2).map(({ body }) => body.includes("signed"))).toEqual([true, isSent]);
});

test("an Ollama that drops the oldest messages is noticed at once, so the model never acts without its assignment", async () => {
  const WINDOW = 4_000;
  const cutShort = new Set();
  const { tools, seen } = aProbe((word) => `Page ${word}: ${"some words ".repeat(300)}`);
  const { run } = await anAgent(({ text, step }) => {
    const word = `${step}${tokensIn(text) > WINDOW ? "cut" : ""}`;
    if (word.endsWith("cut")) cutShort.add(word);
    // It drops whole messages, so its count stays a little below the window.
    const usage = { prompt_tokens: word.endsWith("cut") ? WINDOW - 500 : tokensIn(text), completion_tokens: 5 };
    return answer(calling(step < 12 ? "probe" : "finish", word), { usage, system_fingerprint: "fp_ollama" });
  });

  expect(await run(tools)).toEqual(finished);
  expect(cutShort.size).toBeGreaterThan(1);
  expect(seen.filter((word) => cutShort.has(word))).toEqual([]);
});

test("an overflow inside OpenRouter's metadata leads to compaction", async () => {
  const raw = JSON.stringify({ error: { message: "prompt is too long: 201000 tokens > 200000 maximum" } });
  const wrapped = fail(400, { error: { message: "Provider returned error", code: 400, metadata: { raw } } });
  const { run } = await anAgent(({ step, text }) => {
    if (step === 0) return probe("a");
    return text.includes("were cleared") ? finish : wrapped;
  });
  expect(await run(pages())).toEqual(finished);
});

test.each([
  [
    "Ollama",
    fail(500, { error: { message: "error parsing tool call: raw='{\"a', err=unexpected end of JSON input" } }),
  ],
  ["Gemini", answer({ finish_reason: "function_call_filter: MALFORMED_FUNCTION_CALL" })],
  ["OpenRouter", answer({ message: {}, finish_reason: "error", native_finish_reason: "MALFORMED_FUNCTION_CALL" })],
])("the model is told of a call that %s could not read", async (_, unreadable) => {
  const once = await anAgent(({ step }) => (step === 0 ? unreadable : finish));
  expect(await once.run()).toEqual(finished);
  expect(once.requests.map(({ text }) => text.includes("could not read your tool call"))).toEqual([false, true]);

  const always = await anAgent(() => unreadable);
  expect((await always.run()).reason).toContain("without a tool call that its server could read");
});

test.each([
  ["gemini-3.8-flash", { completion_tokens: 10, total_tokens: 1_510 }, { cached: 0, output: 510 }],
  ["gpt-6.1-sol", { prompt_tokens_details: { cached_tokens: 800 } }, { cached: 800, output: 0, discount: 760 }],
  ["claude-opus-5-5", { prompt_tokens_details: { cache_write_tokens: 800 } }, { cached: 0, output: 0, discount: -200 }],
])("the tokens of %s are counted as billed: %j", async (name, usage, counted) => {
  const reply = answer(calling("finish", ""), { usage: { prompt_tokens: 1_000, ...usage } });
  const { run, spent } = await anAgent(() => reply, named(name));
  await run();
  expect(spent).toEqual([{ input: 1_000, ...counted, dollars: expect.any(Number) }]);
});

test("cached input costs less, and a count that leaves it out is still priced", () => {
  const cost = (input: number, cached: number) =>
    billed("gpt-6.1-sol", "https://api.openai.com/v1", { input, cached, output: 0 }, 0).dollars;
  expect(cost(1_000, 800)).toBeCloseTo(cost(200, 0) + cost(800, 0) / 20, 10);
  expect(cost(1, 800)).toBe(cost(800, 800));
  expect(
    billed("a-model-of-ones-own", "http://localhost/v1", { input: 1, cached: 0, output: 1 }, 0),
  ).not.toHaveProperty("dollars");
});
