import { expect, test } from "vitest";
import { transcriber } from "../../src/engine/job-context.ts";
import { Secrets } from "../../src/text/secrets.ts";

const secret = "sk-0123456789abcdef";

function aTranscriber() {
  const saved = [];
  const transcribe = transcriber(new Secrets([secret]), async (from, entries) => {
    expect(from).toBe(saved.length);
    saved.push(...entries);
  });
  return { saved, transcribe };
}

test("a secret is hidden wherever a model can put it", async () => {
  const { saved, transcribe } = aTranscriber();
  await transcribe([{ kind: "call", tool: secret, helper: 1, text: `a: ${secret} ${btoa(secret)}` }]);
  expect(saved).toEqual([{ kind: "call", tool: "[hidden]", helper: 1, text: "a: [hidden] [hidden]" }]);
});

test("a long entry is cut, and never in the middle of a secret", async () => {
  const { saved, transcribe } = aTranscriber();
  await transcribe([{ kind: "call", text: `${"x".repeat(249_990)}${secret}${"y".repeat(102)}` }]);
  expect(saved[0].text.slice(249_989)).toBe("x[hidden]yy\n[100 more characters are not in the transcript.]");
});

test("a transcript ends at its limit, and says so once", async () => {
  const { saved, transcribe } = aTranscriber();
  for (let step = 0; step < 50; step++) await transcribe([{ kind: "result", text: "x".repeat(200_000) }]);
  expect(saved.map(({ kind }) => kind)).toEqual([...Array(39).fill("result"), "note"]);
});
