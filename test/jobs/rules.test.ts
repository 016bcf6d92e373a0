import { expect, test } from "vitest";
import { pathsIn } from "../../src/jobs/briefing.ts";
import { repositoryRules } from "../../src/jobs/rules.ts";

const rulesOf = (texts: Record<string, string>) =>
  repositoryRules(Object.keys(texts), async (paths) => Object.fromEntries(paths.map((path) => [path, texts[path]])));
const textsOf = (rules) => rules.map(({ text }) => text.trim());

test.each([
  ...["AGENTS.md", "agents.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"],
  ...[".cursorrules", ".windsurfrules", ".clinerules/style.md", ".claude/rules/style.md", ".junie/guidelines.md"],
])("%s holds rules for the whole repository", async (path) => {
  expect(textsOf((await rulesOf({ [path]: "Use tabs.", "docs/guide.md": "No." })).general)).toEqual(["Use tabs."]);
});

test("AGENTS.md comes first, and a text that is kept for several agents is given once", async () => {
  const { general } = await rulesOf({ ".cursorrules": "C", "GEMINI.md": "A\n", "AGENTS.md": "A", "CLAUDE.md": "\n" });
  expect(general.map(({ path }) => path)).toEqual(["AGENTS.md", ".cursorrules"]);
});

test("@path brings in a file of the repository, and what that imports, but not from code or in a circle", async () => {
  const texts = {
    "CLAUDE.md": "Read @docs/style.md. Ask @ada. `@docs/no.md` @../../etc/passwd",
    "docs/style.md": "Style, and @more.md",
    "docs/more.md": "More, and @docs/style.md",
    "docs/no.md": "No",
  };
  expect((await rulesOf(texts)).general.map(({ path }) => path)).toEqual(Object.keys(texts).slice(0, 3));
});

test.each([
  [".github/instructions/ts.instructions.md", 'applyTo: "**/*.ts,**/*.tsx"'],
  [".cursor/rules/ts.mdc", "description: TS\nglobs: *.{ts,tsx}\nalwaysApply: false"],
  [".claude/rules/ts.md", 'paths:\r\n  - "src/**/*.ts"\r'],
])("%s applies to the files that it names", async (path, matter) => {
  const rules = await rulesOf({ [path]: `---\n${matter}\n---\nNo any.\n` });
  expect([rules.general, rules.take(["src/a.py"])]).toEqual([[], []]);
  expect(textsOf(rules.take(["src/deep/a.ts"]))).toEqual(["No any."]);
});

test("a rule that Cursor uses only on request is left out", async () => {
  const rules = await rulesOf({ ".cursor/rules/release.mdc": "---\nglobs:\nalwaysApply: false\n---\nRelease." });
  expect([rules.general, rules.hasMore]).toEqual([[], false]);
});

const nested = { "AGENTS.md": "Root", "web/AGENTS.md": "Web", "web/ui/.claude/CLAUDE.md": "UI" };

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
  expect(textsOf((await rulesOf(nested)).take(pathsIn([{ id: "1", name: "any", input }])))).toEqual(texts);
});

test("each folder's rules are given once", async () => {
  const rules = await rulesOf(nested);
  rules.take(["web/a.ts"]);
  expect(textsOf(rules.take(["web/b.ts", "web/ui/c.ts"]))).toEqual(["UI"]);
});

test("each is capped, and so are all together; what is cut says where to read on", async () => {
  const folders = [..."abcdef"];
  const long = folders.map((name) => [`${name}/AGENTS.md`, `${name}23456789\n`.repeat(2_000)]);
  const rules = await rulesOf({ ...Object.fromEntries(long), "AGENTS.md": "123456789\n".repeat(10_000) });
  const texts = textsOf(rules.take(folders));
  expect(rules.general[0].text).toMatch(/start_line 2401\.\]$/);
  expect(texts[0]).toMatch(/start_line 801\.\]$/);
  expect(texts[5]).toBe("[Cut here. read_file gives the rest, from start_line 1.]");
  expect(texts.join("").length).toBeLessThan(33_000);
});
