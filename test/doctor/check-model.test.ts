import { describe, expect, test } from "vitest";
import { checkModel } from "../../src/doctor/check-model.ts";
import { apis, type Canned, interceptRequests, refusal, speaking } from "../model/provider.ts";

interceptRequests();

describe.each(apis)("on %s", (api) => {
  const { aModel, provide, saying, hello } = speaking(api);
  const check = () => checkModel(aModel(), new AbortController().signal);

  test("a model that calls the tool works", async () => {
    provide(saying({ calls: [{ id: "a", name: "remember", args: '{"note":"ready"}' }] }));
    expect(await check()).toEqual({ kind: "works" });
  });

  test("it is sent the real tools, whose schemas have nothing that llama.cpp cannot make a grammar of", async () => {
    const bodies = provide(hello);
    await check();
    const tools = JSON.stringify(bodies[0].tools);
    for (const name of ["edit_file", "run", "explore", "ask_user", "submit_plan", "finish_task"]) {
      expect(tools).toContain(`"name":"${name}"`);
    }
    expect(tools).not.toMatch(/"pattern":"|"maxLength"/);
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
