import { describe, expect, test, vi } from "vitest";
import type { Message } from "../../src/model/model.ts";
import { checkRequest } from "../scripted-model/check-request.ts";
import { checkResponsesRequest } from "../scripted-model/check-responses-request.ts";
import { apis, type Canned, interceptRequests, speaking } from "./provider.ts";

interceptRequests();

describe.each(apis)("on %s", (api) => {
  const { aModel, ask, provide, saying, hello, roundTrip } = speaking(api);
  const check = { chat: checkRequest, responses: checkResponsesRequest }[api];

  /** Also checks that the strictest server would accept the request that follows. `stored` is its calls. */
  async function strictRoundTrip(canned: Canned, earlier: Message[] = []) {
    const { reply, history, next } = await roundTrip(canned, earlier);
    const checked = check(JSON.stringify(next));
    expect(checked).not.toHaveProperty("problem");
    const stored = checked.request.messages.flatMap(({ tool_calls = [] }) => tool_calls.map((each) => each.function));
    return { reply, history, stored };
  }

  test("Gemini's empty and missing ids, and repeated ones, are replaced, also across replies", async () => {
    const reply = saying({ calls: [{ id: "" }, {}, { id: "a" }, { id: "a" }] });
    const first = await strictRoundTrip(reply);
    const second = await strictRoundTrip(reply, first.history);
    expect(new Set([...first.reply.calls, ...second.reply.calls].map(({ id }) => id)).size).toBe(8);
  });

  test.each([
    ["an object", { x: 1 }, { x: 1 }, '{"x":1}'],
    ["an empty string", "", {}, "{}"],
    ["null", null, {}, "{}"],
    ["broken JSON", '{"x": ', null, "{}"],
    ["a list", "[1]", null, "{}"],
  ])("arguments that llama.cpp sends as %s leave valid JSON in the history", async (_name, args, input, json) => {
    const { reply, stored } = await strictRoundTrip(saying({ calls: [{ id: "a", args }] }));
    expect(reply.calls[0].input).toEqual(input);
    expect(stored[0].arguments).toBe(json);
  });

  test("an invalid tool name does not stay in the history", async () => {
    const { stored } = await strictRoundTrip(saying({ calls: [{ id: "a", name: "tools.look" }] }));
    expect(stored[0].name).toBe("tools_look");
  });

  test("a cut-off reply is no error, and has no calls, even ones that look complete", async () => {
    const { reply, stored } = await strictRoundTrip(saying({ text: "So", calls: [{ id: "a" }], cutOff: true }));
    expect(reply).toMatchObject({ text: "So", cutOff: true, calls: [] });
    expect(stored).toEqual([]);
  });

  test("an empty reply does not break the next request", async () => {
    const { reply } = await strictRoundTrip(saying({}));
    expect(reply).toMatchObject({ text: "", calls: [] });
  });

  test.each([
    ["<think>\nHmm\n</think>\n\nYes", "Yes"],
    ["<think>Never closed", ""],
    ["Use a <think> tag", "Use a <think> tag"],
  ])("a local model's leading thoughts are left out of %j", async (text, published) => {
    provide(saying({ text }));
    expect((await ask()).reply.text).toBe(published);
  });

  test("half of an emoji is not sent", async () => {
    const bodies = provide(hello);
    await ask(aModel(), [{ role: "user", text: "😀😀".slice(0, 3) }]);
    expect(JSON.stringify(bodies[0])).toContain('"😀\uFFFD"');
  });

  test("a server that counts far too few tokens is flagged once", async () => {
    const warn = vi.fn();
    const model = aModel({}, warn);
    const long: Message[] = [{ role: "user", text: "word ".repeat(20_000) }];
    provide(...[20_000, 0, 4096, 4096].map((inputTokens) => saying({ text: "Hi", inputTokens })));
    const warningsSoFar = [];
    for (let count = 0; count < 4; count++)
      warningsSoFar.push(await ask(model, long).then(() => warn.mock.calls.length));
    expect(warningsSoFar).toEqual([0, 0, 1, 1]);
    expect(warn).toHaveBeenCalledWith(expect.stringContaining("OLLAMA_CONTEXT_LENGTH"));
  });
});
