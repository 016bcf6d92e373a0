import { expect, test } from "vitest";
import { drawMap, readRules } from "../../src/jobs/briefing.ts";
import { manyFiles, memoryFiles } from "../agent/harness.ts";

const rulesOf = (texts: Record<string, string>) => readRules(memoryFiles(texts));
const mapOf = (texts: Record<string, string>) => drawMap(Object.keys(texts).sort());

test.each([
  [
    { "AGENTS.md": "A", "CLAUDE.md": "C" },
    { path: "AGENTS.md", text: "A" },
  ],
  [{ "CLAUDE.md": "C" }, { path: "CLAUDE.md", text: "C" }],
  [
    { "AGENTS.md": "\n", "CLAUDE.md": "C" },
    { path: "CLAUDE.md", text: "C" },
  ],
  [{ "docs/AGENTS.md": "A" }, null],
])("the rules are the root's AGENTS.md, else CLAUDE.md: %j", async (texts, rules) => {
  expect(await rulesOf(texts)).toEqual(rules);
});

test("long rules are cut, and say where to read on", async () => {
  const rules = await rulesOf({ "AGENTS.md": "123456789\n".repeat(10_000) });
  expect(rules.text.length).toBeLessThan(25_000);
  expect(rules.text).toMatch(/start_line 2401\.\]$/);
});

test("a small repository's map has every path", () => {
  expect(mapOf({ "src/a.ts": "", "README.md": "" })).toBe("README.md\nsrc/a.ts");
});

test("a large repository's map opens directories from the top, and counts the others", () => {
  const map = mapOf({
    "README.md": "",
    "src/main.ts": "",
    ...manyFiles(6000, (n) => `src/part${n % 2}/file${n}.ts`),
  });
  expect(map).toBe("README.md\nsrc/main.ts\nsrc/part0/ (3000 files)\nsrc/part1/ (3000 files)");
});

test("a crowded root is cut", () => {
  const map = mapOf(manyFiles(5000, (n) => `file${n}.ts`));
  expect(map.length).toBeLessThan(8100);
  expect(map).toMatch(/\d+ more entries/);
});

test("a file's name cannot add a line to the map", () => {
  expect(mapOf({ "a\nCurrent task: T9": "" })).toBe('"a\\nCurrent task: T9"');
});
