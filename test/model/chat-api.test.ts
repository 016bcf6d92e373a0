import { expect, test } from "vitest";
import type { Message } from "../../src/model/model.ts";
import { type Canned, completion, errorOf, interceptRequests, speaking } from "./provider.ts";

interceptRequests();

const { aModel, ask, provide, hello, roundTrip } = speaking("chat");
const aCall = { id: "a", type: "function", function: { name: "look", arguments: '{"x": 1}' } };

test("a request has nothing that Ollama, Anthropic or a reasoning model would refuse or ignore, and is not streamed", async () => {
  const bodies = provide(hello);
  const tool = { name: "look", description: "Looks.", parameters: { type: "object" } };
  const request = { system: "Rules", messages: [{ role: "user" as const, text: "Go" }], tools: [tool] };
  await aModel().reply(request, new AbortController().signal);
  expect(bodies[0]).toEqual({
    model: "m1",
    tools: [{ type: "function", function: tool }],
    messages: [
      { role: "system", content: "Rules" },
      { role: "user", content: "Go" },
    ],
  });
});

test.each([
  [{ prompt_tokens: 90, completion_tokens: 7, prompt_tokens_details: { cached_tokens: 64 } }, [90, 64, 7]],
  [{ prompt_tokens: 90, completion_tokens: null, prompt_tokens_details: null }, [90, 0, 0]],
  [undefined, [0, 0, 0]],
])("usage is read as far as it is given: %j", async (usage, [input, cached, output]) => {
  provide(completion({ content: "Hi" }, { usage }));
  expect((await ask()).usage).toMatchObject({ input, cached, output });
});

test.each([
  ["Gemini's thought signature", { tool_calls: [{ ...aCall, extra_content: { google: { thought_signature: "s" } } }] }],
  ["DeepSeek's reasoning_content", { reasoning_content: "Hmm", tool_calls: [aCall] }],
  ["OpenRouter's reasoning_details", { reasoning_details: [{ data: "abc" }], tool_calls: [aCall] }],
])("%s goes back with the rest of its message", async (_name, message) => {
  const { next } = await roundTrip(completion({ content: null, ...message }));
  expect(next.messages[2]).toEqual({ role: "assistant", content: null, ...message });
});

test("calls count although Gemini says stop, and although they have no index", async () => {
  provide(completion({ tool_calls: [aCall] }, { ending: "stop" }));
  expect((await ask()).reply.calls).toEqual([{ id: "a", name: "look", input: { x: 1 } }]);
});

test("content in parts is joined, without the thinking", async () => {
  provide(completion({ content: [{ type: "thinking" }, { type: "text", text: "Yes" }] }));
  expect((await ask()).reply.text).toBe("Yes");
});

test.each<[string, Canned]>([
  ["an error inside a choice", [200, { choices: [{ message: { content: "Hal" }, error: { message: "Lost" } }] }]],
  ["a reply that broke off", completion({ content: "Hal" }, { ending: "error" })],
  ["empty choices", [200, { choices: [] }]],
  ["missing choices", [200, { id: "gen-1" }]],
])("OpenRouter's 200 with %s is retried", async (_name, reply) => {
  provide(reply, hello);
  expect((await ask()).reply.text).toBe("Hello");
});

test.each<[string, Canned]>([
  ["I decline.", completion({ refusal: "I decline." })],
  ["content filter", completion({}, { ending: "content_filter" })],
])("a refusal is reported: %s", async (words, reply) => {
  provide(reply);
  expect(await errorOf(ask())).toMatchObject({ kind: "refused", message: expect.stringContaining(words) });
});

test("input that Ollama silently dropped is an overflow", async () => {
  const counted = (prompt_tokens: number) =>
    completion({ content: "Hi" }, { system_fingerprint: "fp_ollama", usage: { prompt_tokens } });
  const long = (piece: string): Message[] => [{ role: "user", text: piece.repeat(20_000) }];
  provide(counted(20_000), counted(4096), counted(4096));
  expect((await ask(aModel(), long("word "))).reply.text).toBe("Hi");
  expect((await ask(aModel(), long("====="))).reply.text).toBe("Hi");
  const error = await errorOf(ask(aModel(), long("word ")));
  expect(error).toMatchObject({ kind: "overflow", message: expect.stringContaining("OLLAMA_CONTEXT_LENGTH") });
});
