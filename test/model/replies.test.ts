import nock from "nock";
import { expect, test } from "vitest";
import type { Message } from "../../src/model/model.ts";
import { checkRequest } from "../scripted-model/check-request.ts";
import { aModel, ask, type Canned, completion, errorOf, interceptRequests, provide } from "./provider.ts";

interceptRequests();

const aCall = (id: unknown, args: unknown = "{}", name = "look") => ({
  id,
  type: "function",
  function: { name, arguments: args },
});

/** Gets a reply, answers it, and checks that the strictest server would accept the request that follows. */
async function roundTrip(canned: Canned, earlier: Message[] = []) {
  const bodies = provide(canned, completion({ content: "Done" }));
  const { reply } = await ask(aModel(), earlier);
  const results = reply.calls.map(({ id }): Message => ({ role: "tool", callId: id, text: "Seen" }));
  const history: Message[] = [...earlier, reply, ...results, { role: "user", text: "Go on" }];
  await ask(aModel(), history);
  expect(checkRequest(JSON.stringify(bodies[1]))).not.toHaveProperty("problem");
  return { reply, history, echoed: bodies[1].messages.findLast(({ role }) => role === "assistant") };
}

test("a request goes to OpenAI by default, with no parameter that a model could refuse", async () => {
  const messages = [
    { role: "system", content: "Be brief." },
    { role: "user", content: "Hello" },
  ];
  nock("https://api.openai.com")
    .post("/v1/chat/completions", { model: "m1", messages })
    .reply(...completion({ content: "Hi" }));
  expect((await ask(aModel({ baseUrl: undefined }))).reply.text).toBe("Hi");
});

test.each([
  [{ prompt_tokens: 90, completion_tokens: 7, prompt_tokens_details: { cached_tokens: 64 } }, [90, 64, 7]],
  [{ prompt_tokens: 90, completion_tokens: null, prompt_tokens_details: null }, [90, 0, 0]],
  [undefined, [0, 0, 0]],
])("usage is read as far as it is given: %j", async (usage, [input, cached, output]) => {
  provide(completion({ content: "Hi" }, { usage }));
  expect((await ask()).usage).toEqual({ input, cached, output });
});

test("the assistant's message goes back whole, with its reasoning and signatures", async () => {
  const message = {
    content: null,
    reasoning_content: "Hmm",
    reasoning_details: [{ data: "abc" }],
    tool_calls: [{ ...aCall("a", '{"x": 1}'), extra_content: { google: { thought_signature: "sig" } } }],
  };
  const { reply, echoed } = await roundTrip(completion(message, { ending: "stop" }));
  expect(reply.calls).toEqual([{ id: "a", name: "look", input: { x: 1 } }]);
  expect(echoed).toEqual({ role: "assistant", ...message });
});

test("empty, missing and repeated ids are replaced, also across replies", async () => {
  const reply = completion({ tool_calls: [aCall(""), aCall(undefined), aCall("a"), aCall("a")] });
  const first = await roundTrip(reply);
  const second = await roundTrip(reply, first.history);
  expect(new Set([...first.reply.calls, ...second.reply.calls].map(({ id }) => id)).size).toBe(8);
});

test.each([
  ["an object", { x: 1 }, { x: 1 }, '{"x":1}'],
  ["an empty string", "", {}, "{}"],
  ["null", null, {}, "{}"],
  ["broken JSON", '{"x": ', null, "{}"],
  ["a list", "[1]", null, "{}"],
])("arguments sent as %s leave valid JSON in the history", async (_name, sent, input, stored) => {
  const { reply, echoed } = await roundTrip(completion({ tool_calls: [aCall("a", sent)] }));
  expect(reply.calls[0].input).toEqual(input);
  expect(echoed.tool_calls[0].function.arguments).toBe(stored);
});

test("an invalid tool name does not stay in the history", async () => {
  const { echoed } = await roundTrip(completion({ tool_calls: [aCall("a", "{}", "tools.look")] }));
  expect(echoed.tool_calls[0].function.name).toBe("tools_look");
});

test("a cut-off reply has no calls, even ones that look complete", async () => {
  const { reply } = await roundTrip(completion({ content: null, tool_calls: [aCall("a")] }, { ending: "length" }));
  expect(reply).toMatchObject({ cutOff: true, calls: [] });
});

test("an empty reply does not break the next request", async () => {
  const { reply } = await roundTrip(completion({ content: null, tool_calls: [] }));
  expect(reply).toMatchObject({ text: "", calls: [] });
});

test.each([
  ["<think>\nHmm\n</think>\n\nYes", "Yes"],
  ["<think>Never closed", ""],
  ["Use a <think> tag", "Use a <think> tag"],
  [[{ type: "thinking" }, { type: "text", text: "Yes" }], "Yes"],
])("the text of %j leaves out leading thoughts", async (content, text) => {
  provide(completion({ content }));
  expect((await ask()).reply.text).toBe(text);
});

test("half of an emoji is not sent", async () => {
  const bodies = provide(completion({ content: "Hi" }));
  await ask(aModel(), [{ role: "user", text: "😀😀".slice(0, 3) }]);
  expect(bodies[0].messages.at(-1).content).toBe("😀\uFFFD");
});

test("input that Ollama silently dropped is an overflow", async () => {
  const counted = (prompt_tokens: number) =>
    completion({ content: "Hi" }, { system_fingerprint: "fp_ollama", usage: { prompt_tokens } });
  const long: Message[] = [{ role: "user", text: "word ".repeat(20_000) }];
  provide(counted(20_000), counted(4096));
  expect((await ask(aModel(), long)).reply.text).toBe("Hi");
  const error = await errorOf(ask(aModel(), long));
  expect(error).toMatchObject({ kind: "overflow", message: expect.stringContaining("OLLAMA_CONTEXT_LENGTH") });
});
