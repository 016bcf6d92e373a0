import { expect, test } from "vitest";
import { writingTools } from "../../../src/agent/tools/file-tools.ts";
import { memoryFiles, resultOf } from "../harness.ts";

const use = (name: string, args: object, texts: Record<string, string>) =>
  resultOf(writingTools(memoryFiles(texts)), name, args);

test("write_file writes the text as it is, to the normalised path", async () => {
  const texts = {};
  expect(await use("write_file", { path: "./src//a.ts", content: "a\r\nb" }, texts)).toBe("Wrote src/a.ts.");
  expect(texts).toEqual({ "src/a.ts": "a\r\nb" });
});

test("edit_file needs no earlier read, and matches across line endings", async () => {
  const texts = { a: "zero\r\none\r\ntwo\r\n" };
  const result = await use("edit_file", { path: "./a", old_text: "one\ntwo", new_text: "1\n2" }, texts);
  expect(result).toBe("Edited a at line 2.");
  expect(texts.a).toBe("zero\r\n1\r\n2\r\n");
});

test("a tolerant edit shows what it wrote", async () => {
  const result = await use("edit_file", { path: "a", old_text: "  one", new_text: "  two" }, { a: "\tone\n" });
  expect(result).toMatch(/ignoring indentation.*From line 1:\n\ttwo$/s);
});

test.each([
  ["a miss", { old_text: "const total = 2;" }, /not found.*From line 1:\n.*const total = 1;/s],
  ["a miss with nothing alike", { old_text: "@@@@@@" }, /not found.*Read the file/],
  ["two matches", { old_text: "go()" }, /more than once \(lines 1, 3\)/],
  ["an empty old_text", { old_text: "" }, /old_text: must not be empty/],
  ["a missing file", { path: "b", old_text: "go" }, /does not exist.*write_file/],
  ["the same text", { old_text: "total", new_text: "total" }, /unchanged/],
])("an edit with %s changes nothing, and says why", async (_name, args, words) => {
  const a = "go()\nconst total = 1;\ngo()\n";
  const texts = { a };
  expect(await use("edit_file", { path: "a", new_text: "new", ...args }, texts)).toMatch(words);
  expect(texts).toEqual({ a });
});

test.each([
  ["write_file", { path: "src/a.ts", content: "" }],
  ["write_file", { path: "../a.ts", content: "" }],
  ["write_file", { path: "/a.ts", content: "" }],
  ["write_file", { path: ".", content: "" }],
  ["edit_file", { path: "src/a.ts", old_text: "one", new_text: "" }],
])("%s %j is refused in the words of the files", async (name, args) => {
  const tools = writingTools({
    ...memoryFiles({ "src/a.ts": "one" }),
    write: async (path) => ({ kind: "refused", reason: `Write plans/1.md, not ${path}` }),
  });
  expect(await resultOf(tools, name, args)).toBe(`Write plans/1.md, not ${args.path}`);
});

test("edit_file takes lines that were copied with read_file's numbers", async () => {
  const texts = { a: "one\ntwo\n", table: "1\tone\n" };
  await use("edit_file", { path: "a", old_text: "1\tone\n2\ttwo", new_text: "1\tone\n2\tthree" }, texts);
  await use("edit_file", { path: "table", old_text: "1\tone", new_text: "2\ttwo" }, texts);
  expect(texts).toEqual({ a: "one\nthree\n", table: "2\ttwo\n" });
});
