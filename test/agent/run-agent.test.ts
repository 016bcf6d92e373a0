import { describe, expect, test } from "vitest";
import { call, fail, say } from "../scripted-model/replies.ts";
import { anAgent, aProbe, finish, finished, inTurn, probe } from "./harness.ts";

const gaveUp = (words: string) => ({ kind: "gave-up", reason: expect.stringContaining(words) });

describe("calls", () => {
  test("take effect in order, and none after the one that finishes", async () => {
    const { tools, seen } = aProbe((word) => (word === "a" ? new Promise((go) => setImmediate(go, "slow")) : "quick"));
    const { run, requests } = await anAgent(inTurn([probe("a"), probe("b")], [probe("c"), finish, probe("d")]));
    expect(await run(tools)).toEqual(finished);
    expect(seen).toEqual(["a", "b", "c"]);
    expect(requests.map(({ results }) => results)).toEqual([[], ["slow", "quick"]]);
  });

  test.each([
    ["an unknown tool", call("shell"), "The tools are: probe, finish"],
    ["broken JSON", call("probe", '{"word": "a'), "not a valid JSON object"],
    ["a wrong argument", call("probe", { word: 7 }), "word: Invalid input: expected string"],
  ])("with %s run nothing, and the model is told how to recover", async (_name, mistake, words) => {
    const { tools, seen } = aProbe();
    const { run, requests } = await anAgent(inTurn(mistake, finish));
    expect(await run(tools)).toEqual(finished);
    expect(requests[1].results).toEqual([expect.stringContaining(words)]);
    expect(seen).toEqual([]);
  });

  test("that give nothing still have a result", async () => {
    const { run, requests } = await anAgent(inTurn(probe("a"), finish));
    await run(aProbe(() => "").tools);
    expect(requests[1].results).toEqual(["(no output)"]);
  });
});

test("the assignment is sent verbatim", async () => {
  const assignment = "  Current task: T2\r\n$& 😀\n";
  const { run, requests } = await anAgent(() => finish);
  await run([], { assignment });
  expect(requests[0]).toMatchObject({ system: "Rules", assignment });
});

test("the transcript has every message, and a call before it runs", async () => {
  const { run, transcript } = await anAgent(inTurn([say("Look"), probe("a\nb"), call("probe", "{")], finish));
  await run(aProbe(() => `After ${transcript.length}`).tools);
  expect(transcript.map(({ kind, tool, text }) => [kind, tool, text])).toEqual([
    ["system", undefined, "Rules"],
    ["user", undefined, "Do it"],
    ["reply", undefined, "Look"],
    ["call", "probe", "word: a\nb"],
    ["call", "probe", "(not a JSON object)"],
    ["result", "probe", "After 5"],
    ["result", "probe", expect.stringContaining("did not run")],
    ["reply", undefined, ""],
    ["call", "finish", ""],
  ]);
});

describe("a reply without calls", () => {
  test("gets a nudge that names the way to finish, and the third in a row gives up", async () => {
    const { run, requests } = await anAgent(() => say("All done."));
    expect(await run(aProbe().tools)).toEqual(gaveUp("3 times in a row"));
    expect(requests).toHaveLength(3);
    expect(requests[1].messages.at(-1).content).toMatch(/: call finish\.$/);
  });

  test("is forgiven once the model calls a tool", async () => {
    const { run } = await anAgent(inTurn(say("a"), say(""), probe("a"), say("c"), say("d"), finish));
    expect(await run(aProbe().tools)).toEqual(finished);
  });

  test("that was cut off is told so, and is never taken as the answer", async () => {
    const message = { content: "Half", tool_calls: [{ id: "a", function: { name: "finish", arguments: "{}" } }] };
    const cutOff = fail(200, { choices: [{ message, finish_reason: "length" }] });
    const { run, requests } = await anAgent(inTurn(cutOff, say("Whole")));
    expect(await run([], { fromText: (text) => text })).toEqual({ kind: "finished", outcome: "Whole" });
    expect(requests[1].messages.at(-1).content).toContain("output limit");
  });
});

describe("a repeated call", () => {
  test("with the same result is refused the third time, and gives up the fifth", async () => {
    const { tools, seen } = aProbe();
    const { run, requests } = await anAgent(() => probe("a"));
    expect(await run(tools)).toEqual(gaveUp("repeating one probe call"));
    expect(seen).toEqual(["a", "a"]);
    expect(requests).toHaveLength(5);
    expect(requests[3].results[0]).toContain("same result twice");
  });

  test("is noticed when it alternates with another", async () => {
    const { run } = await anAgent(({ step }) => probe(step % 2));
    expect(await run(aProbe().tools)).toEqual(gaveUp("repeating"));
  });

  test("runs while its result changes", async () => {
    const { tools, seen } = aProbe(() => `Try ${seen.length}`);
    const { run } = await anAgent(({ step }) => (step < 6 ? probe("a") : finish));
    expect(await run(tools)).toEqual(finished);
    expect(seen).toHaveLength(6);
  });

  test("runs again after anything new, even once it was refused", async () => {
    const { tools, seen } = aProbe();
    const { run } = await anAgent(inTurn(...["test", "test", "test", "edit", "test"].map(probe), finish));
    await run(tools);
    expect(seen).toEqual(["test", "test", "edit", "test"]);
  });
});

test("the model is warned once before its steps run out", async () => {
  const { run, requests } = await anAgent(({ step }) => probe(step));
  expect(await run(aProbe().tools, { maxSteps: 12 })).toEqual(gaveUp("within 12 steps"));
  expect(requests).toHaveLength(12);
  expect(requests[7].messages.at(-1).content).toMatch(/5 replies left.*call finish/);
  expect(requests[11].text.match(/replies left/g)).toHaveLength(1);
});

describe("stopping", () => {
  const stop = new Error("stop");

  test("every reply is paid for", async () => {
    const { run, spent } = await anAgent(inTurn(say("Hmm"), probe("a"), finish));
    await run(aProbe().tools);
    expect(spent.map(({ input, output }) => input > 0 && output > 0)).toEqual([true, true, true]);
  });

  test("a reply that cannot be paid for takes no effect", async () => {
    const { tools, seen } = aProbe();
    const { run } = await anAgent(() => probe("a"), { spend: () => Promise.reject(stop) });
    await expect(run(tools)).rejects.toBe(stop);
    expect(seen).toEqual([]);
  });

  test("an abort ends a request that is being held", async () => {
    const controller = new AbortController();
    const { run } = await anAgent(() => new Promise(() => controller.abort(stop)), { signal: controller.signal });
    await expect(run()).rejects.toBe(stop);
  });

  test("an abort stops the calls that remain in a reply", async () => {
    const controller = new AbortController();
    const { tools, seen } = aProbe(() => {
      controller.abort(stop);
      return "Saw it";
    });
    const { run } = await anAgent(() => [probe("a"), probe("b"), finish], { signal: controller.signal });
    await expect(run(tools)).rejects.toBe(stop);
    expect(seen).toEqual(["a"]);
  });

  test("a model's error reaches the caller", async () => {
    const { run } = await anAgent(() => fail(402, "Pay"));
    await expect(run()).rejects.toMatchObject({ name: "ModelError", kind: "no-money" });
  });
});
