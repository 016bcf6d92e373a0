import { expect, test } from "vitest";
import { type Canned, errorOf, interceptRequests, refusal, response, said, speaking } from "./provider.ts";

interceptRequests();

const { aModel, ask, provide, hello, roundTrip } = speaking("responses");
const reasoning = (id: string) => ({ type: "reasoning", id, summary: [], encrypted_content: `sealed ${id}` });
const aCall = { type: "function_call", id: "fc_1", call_id: "a", name: "look", arguments: '{"x": 1}' };
const incomplete = (reason: string) => ({ status: "incomplete", incomplete_details: { reason } });
const failed = (code: string) => response([], { status: "failed", error: { code, message: "It failed" } });

test("a request is neither stored nor streamed, and its tools are flat and not strict", async () => {
  const bodies = provide(hello);
  const tool = { name: "look", description: "Looks.", parameters: { type: "object" } };
  const request = { system: "Rules", messages: [{ role: "user" as const, text: "Go" }], tools: [tool] };
  await aModel().reply(request, new AbortController().signal);
  expect(bodies[0]).toEqual({
    model: "m1",
    store: false,
    include: ["reasoning.encrypted_content"],
    prompt_cache_key: expect.any(String),
    tools: [{ type: "function", ...tool, strict: false }],
    instructions: "Rules",
    input: [{ type: "message", role: "user", content: "Go" }],
  });
});

test("every output item goes back in order, with its reasoning and phase, before the results", async () => {
  const comment = said("Looking.", { id: "msg_1", phase: "commentary", status: "completed" });
  const output = [reasoning("rs_1"), comment, { type: "not_invented_yet" }, reasoning("rs_2"), aCall];
  const { reply, next } = await roundTrip(response(output));
  expect(reply).toMatchObject({ text: "Looking.", calls: [{ id: "a", name: "look", input: { x: 1 } }] });
  expect(next.input.slice(1, -1)).toEqual([...output, { type: "function_call_output", call_id: "a", output: "Seen" }]);
});

test("a field that exists in output alone does not go back", async () => {
  const { next } = await roundTrip(response([{ ...aCall, created_by: "model" }]));
  expect(next.input[1]).toEqual(aCall);
});

test("reasoning in the clear is not part of the text", async () => {
  provide(response([{ type: "reasoning", content: [{ type: "reasoning_text", text: "Hmm" }] }, said("Yes")]));
  expect((await ask()).reply.text).toBe("Yes");
});

test.each<[string, Canned]>([
  ["in its reasoning", response([reasoning("rs_1")], incomplete("max_output_tokens"))],
  ["in a call", response([reasoning("rs_1"), aCall], incomplete("max_output_tokens"))],
  ["in a call that alone says so", response([reasoning("rs_1"), { ...aCall, status: "incomplete" }])],
])("a reply cut off %s leaves no reasoning without its item", async (_name, canned) => {
  const { reply, next } = await roundTrip(canned);
  expect(reply).toMatchObject({ cutOff: true, calls: [] });
  expect(next.input.map(({ role }) => role)).toEqual(["user", "user"]);
});

test.each([
  [{ input_tokens: 90, output_tokens: 7, input_tokens_details: { cached_tokens: 64 } }, [90, 64, 7]],
  [{ input_tokens: 90, output_tokens: null, input_tokens_details: null }, [90, 0, 0]],
  [null, [0, 0, 0]],
])("usage is read as far as it is given: %j", async (usage, [input, cached, output]) => {
  provide(response([said("Hi")], { usage }));
  expect((await ask()).usage).toMatchObject({ input, cached, output });
});

test.each<[string, Canned]>([
  ["I decline.", response([{ ...said(""), content: [{ type: "refusal", refusal: "I decline." }] }])],
  ["content filter", response([], incomplete("content_filter"))],
  ["It failed", failed("invalid_prompt")],
])("a refusal is reported: %s", async (words, reply) => {
  provide(reply);
  expect(await errorOf(ask())).toMatchObject({ kind: "refused", message: expect.stringContaining(words) });
});

test.each<[string, Canned]>([
  ["failed", failed("server_error")],
  ["was cancelled", response([said("Hal")], { status: "cancelled" })],
  ["has no output", [200, { status: "completed" }]],
])("a 200 whose response %s is retried", async (_name, reply) => {
  provide(reply, hello);
  expect((await ask()).reply.text).toBe("Hello");
});

test("a rate limit inside a 200 is a rate limit", async () => {
  provide(...Array(7).fill(failed("rate_limit_exceeded")));
  expect((await errorOf(ask())).kind).toBe("rate-limited");
});

test("a server without this API is pointed to the other", async () => {
  provide(refusal(404, "Invalid URL (POST /v1/responses)"));
  expect((await errorOf(ask())).message).toContain("PLANFIRST_MODEL_API=chat");
});
