import { expect, onTestFinished, test, vi } from "vitest";
import { call, fail, say } from "./replies.ts";
import { type Script, startScriptedModel } from "./server.ts";

const user = { role: "user", content: "Go" };
const calls = (ids: string[], args: unknown = "{}") => ({
  role: "assistant",
  tool_calls: ids.map((id) => ({ id, type: "function", function: { name: "look", arguments: args } })),
});
const result = (id: string) => ({ role: "tool", tool_call_id: id, content: `Seen ${id}` });
const tool = (name: string, parameters: object = { type: "object" }) => ({
  type: "function",
  function: { name, parameters },
});

async function start(script: Script = () => say("Hi")) {
  const server = await startScriptedModel(script);
  onTestFinished(server.close);
  const post = (body: object = {}, key = server.apiKey) =>
    fetch(`${server.baseUrl}/chat/completions`, {
      method: "POST",
      headers: { authorization: `Bearer ${key}` },
      body: JSON.stringify({ model: "m", messages: [user], ...body }),
    });
  return { ...server, post };
}

test.each([
  ["a result without its call", { messages: [user, result("a")] }, "must answer an open call"],
  ["a second result for a call", { messages: [user, calls(["a"]), result("a"), result("a")] }, "open call"],
  ["a call without its result", { messages: [user, calls(["a", "b"]), result("a")] }, "Unanswered: b"],
  ["a message between call and result", { messages: [user, calls(["a"]), user, result("a")] }, "Unanswered: a"],
  ["an id used twice", { messages: [user, calls(["a"]), result("a"), calls(["a"]), result("a")] }, "duplicate"],
  ["an empty id", { messages: [user, calls([""]), result("")] }, "tool_calls.0.id"],
  ["arguments as an object", { messages: [user, calls(["a"], {}), result("a")] }, "expected string"],
  ["arguments that are not JSON", { messages: [user, calls(["a"], "{"), result("a")] }, "must be JSON"],
  ["an empty list of calls", { messages: [user, calls([]), user] }, "tool_calls"],
  ["an unknown role", { messages: [{ role: "robot", content: "Go" }] }, "messages.0.role"],
  ["a late system message", { messages: [user, { role: "system", content: "Go" }] }, "must come first"],
  ["no user message", { messages: [{ role: "system", content: "Go" }] }, "no user message"],
  ["a reply as the last message", { messages: [user, { role: "assistant", content: "Hi" }] }, "must end with"],
  ["no messages", { messages: [] }, "'messages'"],
  ["an empty user message", { messages: [{ role: "user", content: " " }] }, "must not be empty"],
  ["an empty assistant message", { messages: [user, { role: "assistant", content: null }, user] }, "must have"],
  ["half of an emoji", { messages: [{ role: "user", content: "\uD83D" }] }, "surrogate"],
  ["an invalid tool name", { tools: [tool("read file")] }, "function.name"],
  ["two tools of one name", { tools: [tool("look"), tool("look")] }, "Duplicate tool name"],
  ["a schema that is not an object's", { tools: [tool("look", { type: "string" })] }, "parameters.type"],
  ["an invalid schema", { tools: [tool("look", { type: "object", required: "x" })] }, "JSON Schema"],
  ["a union of schemas", { tools: [tool("look", { type: "object", anyOf: [{}] })] }, "one object"],
  ["an empty list of tools", { tools: [] }, "'tools'"],
  ["an unknown parameter", { heat: 1 }, "heat"],
])("%s is refused before the script sees it", async (_name, body, words) => {
  const { post, refusals, requests } = await start();
  const response = await post(body);
  expect(response.status).toBe(400);
  expect(refusals).toEqual([expect.stringContaining(words)]);
  expect((await response.json()).error).toMatchObject({ type: "invalid_request_error", message: refusals[0] });
  expect(requests).toEqual([]);
});

test("a wrong key is refused", async () => {
  const { post, refusals } = await start();
  expect((await post({}, "sk-other")).status).toBe(401);
  expect(refusals).toHaveLength(1);
});

test("the script sees the conversation, and its calls come back with usage", async () => {
  const { post, requests } = await start(() => [call("look", { at: 1 }), call("look", "{broken")]);
  const system = { role: "system", content: "Rules" };
  const messages = [system, user, calls(["a"]), result("a"), calls(["b", "c"]), result("b"), result("c"), user];
  const { choices, usage } = await (await post({ messages, tools: [tool("look")] })).json();

  expect(requests).toMatchObject([
    { system: "Rules", assignment: "Go", step: 2, tools: ["look"], results: ["Seen b", "Seen c"], messages },
  ]);
  expect(requests[0].text).toContain("Rules\nGo\nlook {}\nSeen a");
  expect(choices[0].message.tool_calls.map((each) => each.function.arguments)).toEqual(['{"at":1}', "{broken"]);
  expect(usage.prompt_tokens).toBeGreaterThan(0);
  expect(usage.completion_tokens).toBeGreaterThan(0);
});

test("a scripted failure is sent as it is, and is not a refusal", async () => {
  const { post, refusals } = await start(() => fail(503, "Down"));
  const response = await post();
  expect([response.status, await response.text(), refusals]).toEqual([503, "Down", []]);
});

test("a script that throws is a refusal", async () => {
  const { post, refusals } = await start(() => Promise.reject(new Error("Unexpected step")));
  expect((await post()).status).toBe(400);
  expect(refusals).toEqual(["Unexpected step"]);
});

test("closing does not wait for a held reply", async () => {
  const { post, requests, close } = await start(() => new Promise(() => {}));
  const held = post().catch(() => "dropped");
  await vi.waitUntil(() => requests.length === 1, { timeout: 30_000 });
  await close();
  expect(await held).toBe("dropped");
});
