import { expect, test } from "vitest";
import { boundedOutput } from "../../src/sandbox/output.ts";
import { Secrets } from "../../src/text/secrets.ts";

const secret = "dummy-secret-value";

function collect(text: string, chunkBytes: number, keptBytes: number) {
  const output = boundedOutput(keptBytes, keptBytes, new Secrets([secret]));
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += chunkBytes) output.add(bytes.subarray(at, at + chunkBytes));
  return output.finish();
}

test("no piece of a secret is left where the output is cut, however it arrives", () => {
  for (const chunkBytes of [1, 7, 1000]) {
    expect(collect(`${secret}\n${"-\n".repeat(50)}${secret}`, chunkBytes, 10)).not.toMatch(/dummy|value/);
  }
});

test("a secret with colours in it is hidden", () => {
  expect(collect("dummy-\x1b[31msecret\x1b[0m-value", 5, 100)).toBe("[hidden]");
});

test.each(["€", "😀€"])("a line of %s that is too long to hold back arrives whole", (piece) => {
  const line = piece.repeat(100_000);
  expect(collect(line, 40_001, 2 ** 20)).toBe(line);
});
