import { expect, test } from "vitest";
import { parsePlanBytes } from "../../src/plan/parse-plan.ts";
import { bytesToText, decodeText } from "../../src/text/decode.ts";

const text = "one\r\ntwo \uFFFD😀\nthree é\n";
const utf16 = (text: string) => Buffer.from(text, "utf16le");

test.each([
  ["UTF-8", Buffer.from(text)],
  ["UTF-8 with a byte-order mark", Buffer.from(`\uFEFF${text}`)],
  ["little-endian UTF-16", utf16(`\uFEFF${text}`)],
  ["big-endian UTF-16", utf16(`\uFEFF${text}`).swap16()],
])("%s is read", (_, bytes) => {
  expect(decodeText(bytes)).toEqual({ kind: "text", text });
});

const invalid = (encoding: string) =>
  `This line is not valid ${encoding}, so the file is damaged or in another encoding. Save the file as UTF-8.`;
const ZERO =
  "This line has a zero byte, so the file is binary, UTF-32, or UTF-16 with no byte-order mark. Save the file as UTF-8.";

test.each([
  ["Windows-1252", Buffer.from("one\r\ntwo\rcafé\nfour", "latin1"), 3, invalid("UTF-8")],
  [
    "a bad byte after a real replacement character",
    Buffer.concat([Buffer.from(text), Buffer.of(0xff)]),
    4,
    invalid("UTF-8"),
  ],
  ["a file cut inside a character", Buffer.from("one\né").subarray(0, -1), 2, invalid("UTF-8")],
  ["half a surrogate pair", utf16("\uFEFFone\n\uD800\nthree"), 2, invalid("UTF-16")],
  ["UTF-16 with no byte-order mark", utf16("one\ntwo"), 1, ZERO],
  ["UTF-32", Buffer.of(0xff, 0xfe, 0, 0, 0x61, 0, 0, 0), 1, ZERO],
])("%s is refused with the line and the fix", (_, bytes, line, message) => {
  expect(decodeText(bytes)).toEqual({ kind: "undecodable", line, message });
  expect(parsePlanBytes(bytes)).toEqual({ plan: null, problems: [{ line, severity: "error", message }] });
});

test("a stray byte, as in a comment of a .env file, spoils only its own character", () => {
  expect(bytesToText(Buffer.from("# café\nPORT=1", "latin1"))).toBe("# caf\uFFFD\nPORT=1");
});
