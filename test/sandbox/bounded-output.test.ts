import fc from "fast-check";
import { expect, test } from "vitest";
import { boundedOutput } from "../../src/sandbox/output.ts";

function collect(bytes: Buffer, chunkSize: number, head = 1000, tail = 1000): string {
  const output = boundedOutput(head, tail);
  for (let start = 0; start < bytes.length; start += chunkSize) output.add(bytes.subarray(start, start + chunkSize));
  return output.finish();
}

const codes = ["\x1b[1;31m", "\x1b[?25l", "\x1b(B", "\x1b]8;;file:///a\x1b\\", "\x1b]0;title\x07", "\0"];
const pieces = fc.array(fc.constantFrom(...codes, "a", "é", "日", "😀", "\n", "[0m"), { maxLength: 40, size: "max" });
const plain = (parts: string[]) => parts.filter((part) => !codes.includes(part)).join("");

test("terminal codes go and text stays, wherever the chunks end", () => {
  const property = fc.property(pieces, fc.integer({ min: 1, max: 9 }), (parts, chunkSize) => {
    expect(collect(Buffer.from(parts.join("")), chunkSize, 7)).toBe(plain(parts));
  });
  fc.assert(property, { seed: 1 });
});

test("a cut splits no character, and counts exactly what is missing", () => {
  const property = fc.property(pieces, fc.integer({ min: 1, max: 9 }), (parts, chunkSize) => {
    const text = plain(parts);
    fc.pre(Buffer.byteLength(text) > 16);
    const [head, cut, tail] = collect(Buffer.from(text), chunkSize, 7, 9).split(/\n\[(\d+) bytes cut\]\n/);
    expect([text.startsWith(head), text.endsWith(tail)]).toEqual([true, true]);
    expect(Buffer.byteLength(head + tail)).toBeLessThanOrEqual(16);
    expect(Buffer.byteLength(head + tail) + Number(cut)).toBe(Buffer.byteLength(text));
  });
  fc.assert(property, { seed: 1 });
});

test("bytes that are not UTF-8 become replacement characters", () => {
  expect(collect(Buffer.from([0x61, 0xff, 0xe6]), 1)).toBe("a\ufffd\ufffd");
});

test.each([-20, 500, 2 ** 20])("a failure %i bytes past the first megabyte outlasts the cut", (offset) => {
  const text = `${".".repeat(2 ** 20 + 4_000 + offset)}\nTypeError: the cause\n  actual: 2\n${".\n".repeat(2 ** 20)}`;
  const kept = collect(Buffer.from(text), 1_000, 4_000, 1_000);
  expect(kept).toContain("TypeError: the cause\n  actual: 2\n");
  expect(kept.length).toBeLessThan(7_100);
});
