import { expect, test } from "vitest";
import { exploreTool } from "../../../src/agent/tools/common.ts";
import { readingTools, writingTools } from "../../../src/agent/tools/file-tools.ts";
import { call, fail, say } from "../../scripted-model/replies.ts";
import type { Script } from "../../scripted-model/server.ts";
import { anAgent, inTurn, memoryFiles } from "../harness.ts";

const question = "Where is the port set?";

async function explore(helper: Script) {
  const texts = { "a.ts": "port = 80" };
  const files = memoryFiles(texts);
  const parent = inTurn(call("explore", { question }), call("finish"));
  const agent = await anAgent((asked) => (asked.assignment === question ? helper(asked) : parent(asked)));
  await agent.run([exploreTool(agent.session, readingTools(files)), ...writingTools(files)], {
    assignment: "Plan file: plans/1.md\nCurrent task: T1",
  });
  return { ...agent, texts, answer: agent.requests.at(-1).results[0] };
}

test("only the helper's answer reaches the conversation, and its replies are paid for", async () => {
  const { answer, requests, spent } = await explore(inTurn(call("read_file", { path: "a.ts" }), say("In a.ts.")));
  expect(answer).toBe("In a.ts.");
  expect(requests[2].results).toEqual(["1\tport = 80"]);
  expect(requests[3].text).not.toContain("port = 80");
  expect(spent).toHaveLength(4);
});

test("the helper has neither the assignment nor the writing tools", async () => {
  const { requests, texts } = await explore(inTurn(call("write_file", { path: "b", content: "" }), say("No.")));
  expect(requests[1].tools).toEqual(["list_files", "read_file", "search"]);
  expect(requests[2].text).not.toMatch(/Plan file:|Current task:/);
  expect(requests[2].results[0]).toContain("no tool named write_file");
  expect(texts).not.toHaveProperty("b");
});

test("a helper that gives up does not end the work", async () => {
  const { answer, requests } = await explore(() => say(""));
  expect(requests[2].messages.at(-1).content).toContain("give your answer as plain text");
  expect(answer).toMatch(/found no answer.*narrower/);
});

test("a model's error in the helper ends the work", async () => {
  await expect(explore(() => fail(402, "Pay"))).rejects.toMatchObject({ kind: "no-money" });
});
