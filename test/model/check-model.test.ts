import { describe, expect, test } from "vitest";
import { checkModel } from "../../src/model/create-models.ts";
import { apis, type Canned, interceptRequests, refusal, speaking } from "./provider.ts";

interceptRequests();

describe.each(apis)("on %s", (api) => {
  const { aModel, provide, saying, hello } = speaking(api);
  const check = () => checkModel(aModel(), new AbortController().signal);

  test("a model that calls the tool works", async () => {
    provide(saying({ calls: [{ id: "a", name: "echo", args: '{"text":"ready"}' }] }));
    expect(await check()).toEqual({ kind: "works" });
  });

  test.each<[string, Canned, string, string]>([
    ["only talks", hello, "without calling a tool", "trained for tools"],
    ["sends broken arguments", saying({ calls: [{ id: "a", args: "{" }] }), "broken arguments", "trained for tools"],
    ["has a wrong key", refusal(401, "No"), "did not accept", "OPENAI_API_KEY"],
  ])("one that %s fails", async (_name, reply, problem, fix) => {
    provide(reply);
    expect(await check()).toEqual({
      kind: "fails",
      problem: expect.stringContaining(problem),
      fix: expect.stringContaining(fix),
    });
  });
});
