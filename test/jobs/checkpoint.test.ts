import { expect, test } from "vitest";
import { exploreTool } from "../../src/agent/tools/common.ts";
import { checkpointSchema, progressIn } from "../../src/jobs/checkpoint.ts";
import { anAgent, aProbe, finish, finished, probe } from "../agent/harness.ts";
import { call, say } from "../scripted-model/replies.ts";

const script = ({ step, tools }) => {
  if (!tools.includes("finish")) return step < 2 ? probe(`helper ${step}`) : say("Found.");
  return [probe("a"), call("explore", { question: "Where?" }), probe("b"), finish][step];
};

/** One start, which dies in place of making its save of that number. */
async function start(saved, diesAt = Number.POSITIVE_INFINITY, more = {}) {
  const kept = [saved];
  async function save(checkpoint) {
    if (kept.length === diesAt) throw new Error("Killed.");
    kept.push(JSON.parse(JSON.stringify(checkpoint)));
  }
  const progress = progressIn({ saved, save }, more.capture ?? (async () => ({})));
  const { run, session, requests } = await anAgent(script, { progress, ...more });
  const { tools } = aProbe();
  const result = await run([...tools, exploreTool(session, tools)], { resumeNote: "Go on." }).catch(() => null);
  return { result, requests, kept, last: kept.at(-1) };
}

test("wherever a conversation or its helper is killed, at most one call of the model is repeated", async () => {
  const whole = await start(null);
  expect(whole.requests).toHaveLength(7);
  expect(checkpointSchema.shape.conversation.parse(whole.last.conversation)).toEqual(whole.last.conversation);

  for (let diesAt = 1; diesAt < whole.kept.length; diesAt++) {
    const first = await start(null, diesAt);
    const second = await start(first.last);
    expect([first.result, second.result]).toEqual([null, finished]);
    expect(first.requests.length + second.requests.length).toBeLessThanOrEqual(8);
    expect(second.requests.at(-1).text.replace("\nGo on.", "")).toBe(whole.requests.at(-1).text);
  }
});

test("steps and time that were used before an interruption still count", async () => {
  const { last } = await start(null, 3);
  const resumed = (change) => start({ ...last, conversation: { ...last.conversation, ...change } });
  expect((await resumed({ stepsLeft: 1 })).result.reason).toBe("The model did not finish within 30 steps.");
  expect((await resumed({ elapsedMs: 600_001 })).result.reason).toBe("The model did not finish within 10 minutes.");
});

test("while the files cannot be recorded, the checkpoint stays where they could", async () => {
  const states = [{ files: "at first" }];
  const { kept } = await start(null, undefined, { capture: async () => states.shift() ?? null });
  expect(kept.slice(1).map(({ work, conversation }) => [work.files, conversation.messages.length])).toEqual([
    ["at first", 2],
  ]);
});
