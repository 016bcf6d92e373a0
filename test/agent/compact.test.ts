import { describe, expect, test } from "vitest";
import { fail } from "../scripted-model/replies.ts";
import { anAgent, aProbe, finish, finished, probe } from "./harness.ts";

// The scripted server refuses any request in which a call and its result have been parted.

const overflow = fail(400, { error: { message: "Too long", code: "context_length_exceeded" } });
const reminder = "You can only read.";
const pages = (size: number) => aProbe((word) => `Page ${word.slice(0, 2)} ${"x".repeat(size)}`);
const pagesIn = ({ text }) => text.match(/(?<=^Page )\d+/gm)?.map(Number);

describe("after an overflow", () => {
  test("the oldest results are cleared, the rest stays, and the reminder is repeated", async () => {
    const { run, requests } = await anAgent(({ step, text }) => {
      if (text.length > 3500) return overflow;
      return step < 4 ? probe(step) : finish;
    });
    expect(await run(pages(1000).tools, { reminder })).toEqual(finished);

    const last = requests.at(-1);
    expect(last).toMatchObject({ system: "Rules", assignment: "Do it", step: 4 });
    expect(pagesIn(last)).toEqual([2, 3]);
    expect(last.messages.at(-1).content).toMatch(/were cleared.*You can only read\.$/s);
  });

  test("compaction goes on until nothing is left to clear, and then reports it", async () => {
    const { run, requests } = await anAgent(({ step }) => (step < 4 ? probe(step) : overflow));
    await expect(run(pages(1000).tools)).rejects.toMatchObject({ kind: "overflow" });
    expect(requests.at(-1).text).not.toContain("Page");
    expect(requests.at(-1).text.match(/were cleared/g)).toHaveLength(1);
  });

  test("the model may ask again for what was cleared", async () => {
    const { tools, seen } = pages(1000);
    const { run } = await anAgent(({ step, text }) => {
      if (step === 2 && !text.includes("were cleared")) return overflow;
      return step < 3 ? probe("a") : finish;
    });
    await run(tools);
    expect(seen).toEqual(["a", "a", "a"]);
  });

  test("replies that are the bulk go with their results, and leave a digest, the assignment and any rules", async () => {
    const { tools, seen } = aProbe((word) => `Wrote ${word.split(" ")[0]}`);
    const write = (name: string) => probe(`${name} ${"x".repeat(3_000)}`);
    const { run, requests } = await anAgent(({ text }) => {
      if (text.length > 20_000) return overflow;
      return seen.length < 20 ? [write(`f${seen.length}`), write(`f${seen.length + 1}`)] : finish;
    });
    const afterCalls = async () => (seen.length === 2 ? "A folder's rules." : "");
    expect(await run(tools, { reminder, afterCalls })).toEqual(finished);

    const { assignment, text } = requests.at(-1);
    expect(assignment).toBe("Do it");
    expect(text.match(/Wrote f\d+/g)).toEqual(seen.map((_, index) => `Wrote f${index}`));
    expect(text).toMatch(/^- probe \{"word":"f0 x+\[… \d+ more characters\]"\} gave "Wrote f0"$/m);
    expect(text).toContain("A folder's rules.");
    expect(text.split(reminder)).toHaveLength(2);
  });

  test("one call that fills the context by itself is survived", async () => {
    const { tools, seen } = aProbe(() => "Done");
    const { run } = await anAgent(({ text }) => {
      if (text.length > 20_000) return overflow;
      return seen.length === 0 ? probe("x".repeat(30_000)) : finish;
    });
    expect(await run(tools)).toEqual(finished);
  });
});

describe("near the model's limit", () => {
  const small = { contextTokens: 16_000 };

  test("compaction comes unasked, once, and spares the result that is still unread", async () => {
    const { run, requests, transcript } = await anAgent(({ step }) => (step < 3 ? probe(step) : finish), small);
    await run(pages(20_000).tools, { reminder });
    expect(requests.map(pagesIn)).toEqual([undefined, [0], [0, 1], [2]]);
    expect(requests.at(-1).messages.at(-1).content).toContain(reminder);
    expect(transcript.filter(({ kind }) => kind === "note")).toHaveLength(1);
  });

  test("the model's own count is believed over the length of the text", async () => {
    const { run, requests, session } = await anAgent(({ step }) => (step < 2 ? probe(step) : finish), small);
    const { model } = session;
    const usage = { input: 15_000, cached: 0, output: 0 };
    session.model = { ...model, reply: async (...asked) => ({ ...(await model.reply(...asked)), usage }) };
    await run(pages(1_000).tools);
    expect(pagesIn(requests.at(-1))).toEqual([1]);
  });

  test("a long assignment does not cost the cache at every step", async () => {
    const { run, requests } = await anAgent(({ step }) => (step < 4 ? probe(step) : finish), small);
    await run(pages(500).tools, { assignment: "x".repeat(60_000) });
    expect(pagesIn(requests.at(-1))).toEqual([0, 1, 2, 3]);
  });
});
