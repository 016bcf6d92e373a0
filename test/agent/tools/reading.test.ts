import { describe, expect, test } from "vitest";
import { readingTools } from "../../../src/agent/tools/file-tools.ts";
import { manyFiles, memoryFiles, resultOf } from "../harness.ts";

const small = { "README.md": "Hello\n", "src/a.ts": "one\ntwo\nthree\n", "src/b.ts": "two\n" };
const use = (name: string, args: object, texts: Record<string, string> = small) =>
  resultOf(readingTools(memoryFiles(texts)), name, args);

describe.each(["list_files", "read_file", "search"])("%s", (name) => {
  test.each(["/src/a.ts", "../a.ts", "src/../README.md"])("refuses the path %s", async (path) => {
    expect(await use(name, { path, pattern: "." })).toContain("relative to the repository's root");
  });

  test("refuses a NUL in a path", async () => {
    expect(await use(name, { path: "a\0", pattern: "." })).toContain("path: must not contain a NUL");
  });
});

describe("list_files", () => {
  test.each([undefined, "", ".", "./"])("takes %j as the root", async (path) => {
    expect(await use("list_files", { path })).toBe("README.md\nsrc/a.ts\nsrc/b.ts");
  });

  test.each(["src", "./src/", "src//."])("takes %j as src", async (path) => {
    expect(await use("list_files", { path })).toBe("src/a.ts\nsrc/b.ts");
  });

  test("says when nothing is there", async () => {
    expect(await use("list_files", { path: "lib" })).toContain("No files in lib");
  });

  test("gives a crowded directory in parts that leave nothing out", async () => {
    const texts = manyFiles(1000, (n) => `data/file-${n}.json`);
    const first = (await use("list_files", { path: "data" }, texts)).split("\n");
    const offset = Number(first.pop().match(/Continue with offset (\d+)/)[1]);
    const second = (await use("list_files", { path: "data", offset }, texts)).split("\n");
    expect([...first, ...second]).toEqual(Object.keys(texts).sort());
  });
});

describe("read_file", () => {
  test.each([
    [{ path: "./src/a.ts" }, "1\tone\n2\ttwo\n3\tthree"],
    [{ path: "src/a.ts", start_line: 2, end_line: 2 }, "2\ttwo\n\n[Lines 2 to 2 of 3.]"],
    [{ path: "src/a.ts", start_line: 2, end_line: 99 }, "2\ttwo\n3\tthree\n\n[Lines 2 to 3 of 3.]"],
    [{ path: "src/a.ts", start_line: 4 }, "src/a.ts has only 3 lines."],
    [{ path: "src/a.ts", start_line: 3, end_line: 1 }, expect.stringContaining("before start_line")],
    [{ path: "src/c.ts" }, expect.stringContaining("does not exist")],
    [{ path: "src/" }, "src is a directory"],
    [{ path: "." }, expect.stringContaining("list_files")],
  ])("answers %j", async (args, expected) => {
    expect(await use("read_file", args)).toEqual(expected);
  });

  test("shows neither a byte-order mark nor carriage returns", async () => {
    expect(await use("read_file", { path: "a" }, { a: "\uFEFFone\r\ntwo\r\n" })).toBe("1\tone\n2\ttwo");
  });

  test.each([
    ["lines", "x\n".repeat(2500), "[Lines 1 to 2000 of 2500. Continue with start_line 2001.]"],
    ["characters", `${"x".repeat(999)}\n`.repeat(50), "[Lines 1 to 39 of 50. Continue with start_line 40.]"],
  ])("says how to continue a file with too many %s", async (_name, a, note) => {
    expect((await use("read_file", { path: "a" }, { a })).split("\n").at(-1)).toBe(note);
  });

  test("cuts a long line, unless it is read alone", async () => {
    const texts = { a: `${"x".repeat(5000)}\nshort\n` };
    expect(await use("read_file", { path: "a" }, texts)).toMatch(/3000 more characters.*Read one alone/s);
    expect(await use("read_file", { path: "a", end_line: 1 }, texts)).toContain("x".repeat(5000));
  });
});

describe("search", () => {
  test("gives each match with its path and line", async () => {
    expect(await use("search", { pattern: "^tw" })).toBe("src/a.ts:2: two\nsrc/b.ts:1: two");
  });

  test("looks only below the path", async () => {
    expect(await use("search", { pattern: "Hello", path: "./src/" })).toBe("No line matches in src.");
  });

  test("bounds its output, and says so", async () => {
    const result = await use("search", { pattern: "x" }, { a: `${"x".repeat(1000)}\n`.repeat(150) });
    expect(result.length).toBeLessThan(40_000);
    expect(result).toMatch(/only the first 100 matches\. Narrow/);
  });

  test("passes on why a pattern was refused", async () => {
    const tools = readingTools({
      ...memoryFiles({}),
      search: async () => ({ kind: "refused", reason: "Unmatched (" }),
    });
    expect(await resultOf(tools, "search", { pattern: "(" })).toBe("Unmatched (");
  });
});
