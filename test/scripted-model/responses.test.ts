import { expect, onTestFinished, test } from "vitest";
import { checkResponsesRequest, sealed } from "./check-responses-request.ts";
import { modelOf } from "./model-of.ts";
import { call, say } from "./replies.ts";
import { startScriptedModel } from "./server.ts";

const user = { type: "message", role: "user", content: "Go" };
const reasoning = { type: "reasoning", id: "rs_r_0", summary: [], encrypted_content: sealed("rs_r_0", "m") };
const aCall = { type: "function_call", id: "fc_r_1", call_id: "a", name: "look", arguments: "{}" };
const result = { type: "function_call_output", call_id: "a", output: "Seen" };
const tool = { type: "function", name: "look", parameters: { type: "object" }, strict: false };

const check = (change: object) =>
  checkResponsesRequest(
    JSON.stringify({ model: "m", store: false, tools: [tool], input: [user, reasoning, aCall, result], ...change }),
  );

test("a reply that comes back whole is accepted", () => {
  expect(check({})).toHaveProperty("request.messages.length", 3);
});

test.each([
  ["a request that would be stored", { store: undefined }, "'store'"],
  ["a parameter of the other API", { reasoning_effort: "low" }, "reasoning_effort"],
  ["a tool in the other API's form", { tools: [{ type: "function", function: tool }] }, "tools.0"],
  ["a tool that leaves strictness open", { tools: [{ ...tool, strict: undefined }] }, "tools.0.strict"],
  ["a strict tool with an open schema", { tools: [{ ...tool, strict: true }] }, "must be closed"],
  ["a result in the other API's form", { input: [user, { type: "message", role: "tool" }] }, "input.1.role"],
  ["a call without its reasoning", { input: [user, aCall, result] }, "required 'reasoning' item"],
  ["reasoning without its call", { input: [user, reasoning, user] }, "required following item"],
  ["reasoning by id alone", { input: [user, { ...reasoning, encrypted_content: null }, aCall] }, "not persisted"],
  ["another model's reasoning", { model: "other" }, "could not be verified"],
  ["a call without its result", { input: [user, reasoning, aCall, user] }, "Unanswered: a"],
  ["a result without its call", { input: [user, result] }, "must answer an open call"],
  ["a field that input does not have", { input: [user, reasoning, { ...aCall, created_by: "x" }] }, "created_by"],
])("%s is refused", (_name, change, words) => {
  expect(check(change)).toEqual({ problem: expect.stringContaining(words) });
});

test("a script sees the same conversation on either API", async () => {
  const replies = [[call("look", { at: 1 }), call("look", { at: 2 })], say("Hm"), say("Done")];
  const server = await startScriptedModel(({ step }) => replies[step]);
  onTestFinished(server.close);
  const tools = [{ name: "look", description: "Looks.", parameters: { type: "object" } }];

  for (const api of ["chat", "responses"] as const) {
    const messages = [];
    for (const text of ["Go", "Go on", "And now?"]) {
      messages.push({ role: "user", text });
      const request = { system: "Rules", messages, tools };
      const { reply } = await modelOf(server, { api }).reply(request, new AbortController().signal);
      messages.push(reply, ...reply.calls.map(({ id }) => ({ role: "tool", callId: id, text: `Seen ${id}` })));
    }
  }

  const seen = server.requests.map(({ body: _, ...rest }) => rest);
  expect(seen.slice(3)).toEqual(seen.slice(0, 3));
  expect(seen[1]).toMatchObject({ step: 1, tools: ["look"], results: ["Seen call_0_0", "Seen call_0_1"] });
  expect(server.refusals).toEqual([]);
});
