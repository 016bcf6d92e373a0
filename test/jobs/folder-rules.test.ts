import { expect, test } from "vitest";
import { folderRules, pathsIn } from "../../src/jobs/briefing.ts";
import { memoryFiles } from "../agent/harness.ts";

const nested = { "AGENTS.md": "Root", "web/AGENTS.md": "Web", "web/CLAUDE.md": "No", "web/ui/CLAUDE.md": "UI" };
const rulesOf = (texts: Record<string, string>) => folderRules(memoryFiles(texts), Object.keys(texts));
const textsOf = (rules) => rules.map(({ text }) => text);

test.each([
  [{ path: "web/ui/new/button.ts" }, ["Web", "UI"]],
  [{ path: "./web" }, ["Web"]],
  [{ command: 'cd "web/ui" && npm test' }, ["Web", "UI"]],
  [{ path: "website/a.ts" }, []],
  [{ path: "." }, []],
  [{ path: "../web/a.ts" }, []],
  [{ path: 7 }, []],
  [null, []],
])("a call with %j gets the rules %j", async (input, texts) => {
  expect(textsOf(await rulesOf(nested).take(pathsIn([{ id: "1", name: "any", input }])))).toEqual(texts);
});

test("each folder's rules are given once", async () => {
  const rules = rulesOf(nested);
  await rules.take(["web/a.ts"]);
  expect(textsOf(await rules.take(["web/b.ts", "web/ui/c.ts"]))).toEqual(["UI"]);
});

test("each is capped, and so are all together; what is cut says where to read on", async () => {
  const folders = [..."abcdef"];
  const rules = rulesOf(Object.fromEntries(folders.map((name) => [`${name}/AGENTS.md`, "123456789\n".repeat(2_000)])));
  const texts = textsOf(await rules.take(folders));
  expect(texts[0]).toMatch(/start_line 801\.\]$/);
  expect(texts[5].trim()).toBe("[Cut here. read_file gives the rest, from start_line 1.]");
  expect(texts.join("").length).toBeLessThan(33_000);
});
