import { describe, expect, test, vi } from "vitest";
import type { Message } from "../../src/model/model.ts";
import { apis, errorOf, interceptRequests, refusal, said, speaking } from "./provider.ts";

interceptRequests();

describe.each(apis)("reasoning effort on %s", (api) => {
  const { aModel, ask, provide, hello } = speaking(api);
  const effortOf = (body) => (api === "chat" ? body.reasoning_effort : body.reasoning?.effort);
  const param = api === "chat" ? "reasoning_effort" : "reasoning.effort";

  test("is sent only if configured", async () => {
    const bodies = provide(hello, hello);
    await ask();
    await ask(aModel({ reasoningEffort: "high" }));
    expect(bodies.map(effortOf)).toEqual([undefined, "high"]);
  });

  test("is dropped once when refused, and remembered, with a warning", async () => {
    const bodies = provide(refusal(400, "Unsupported value: 'minimal'.", { param }), hello, hello);
    const warn = vi.fn();
    const model = aModel({ reasoningEffort: "minimal" }, warn);
    await ask(model);
    await ask(model);
    expect(bodies.map(effortOf)).toEqual(["minimal", undefined, undefined]);
    expect(warn.mock.calls).toEqual([[expect.stringContaining("PLANFIRST_REASONING_EFFORT")]]);
  });

  test("is kept when dropping it did not help", async () => {
    const refused = refusal(400, "Your reasoning is odd.");
    const bodies = provide(refused, refused, hello);
    const model = aModel({ reasoningEffort: "high" });
    await errorOf(ask(model));
    await ask(model);
    expect(bodies.map(effortOf)).toEqual(["high", undefined, "high"]);
  });
});

describe("a model that takes tools on Chat Completions only without reasoning", () => {
  const { aModel, ask, provide, hello } = speaking("chat");
  const noTools = refusal(400, "Function tools are not supported here. Use /v1/responses.", {
    param: "reasoning_effort",
    code: null,
  });

  test.each([undefined, "high"])("has the effort %s swapped once, and remembered", async (reasoningEffort) => {
    const bodies = provide(noTools, hello, hello);
    const warn = vi.fn();
    const model = aModel({ reasoningEffort }, warn);
    await ask(model);
    await ask(model);
    expect(bodies.map((body) => body.reasoning_effort)).toEqual([reasoningEffort, "none", "none"]);
    expect(warn.mock.calls).toEqual([[expect.stringContaining("PLANFIRST_MODEL_API=responses")]]);
  });

  test("is pointed to the Responses API when it refuses that too", async () => {
    provide(noTools, refusal(400, "'none' is not supported.", { param: "reasoning_effort" }));
    const { kind, message } = await errorOf(ask());
    expect(kind).toBe("no-tools");
    expect(message).toContain("PLANFIRST_MODEL_API=responses");
  });
});

describe("on responses", () => {
  const { aModel, ask, provide, hello } = speaking("responses");

  test.each(["include", "prompt_cache_key"])("a refused %s is dropped once, and remembered", async (param) => {
    const bodies = provide(refusal(400, "Not supported with this model.", { param }), hello, hello);
    const model = aModel();
    await ask(model);
    await ask(model);
    expect(bodies.map((body) => param in body)).toEqual([true, false, false]);
  });

  test.each([
    refusal(400, "The encrypted content could not be verified.", { code: "invalid_encrypted_content" }),
    refusal(404, "Item with id 'rs_1' not found. Items are not persisted when `store` is set to false."),
  ])(
    "reasoning that the server cannot read back (%i) is left out, with the ids that point to it",
    async (...refused) => {
      const echo = [{ type: "reasoning", id: "rs_1" }, said("So", { id: "msg_1" })];
      const history: Message[] = [
        { role: "assistant", text: "So", calls: [], cutOff: false, echo },
        { role: "user", text: "Go on" },
      ];
      const bodies = provide(refused, hello);
      await ask(aModel(), history);
      expect(bodies.map(({ input }) => input.slice(1, -1))).toEqual([echo, [said("So")]]);
    },
  );
});
