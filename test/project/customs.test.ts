import { expect, test } from "vitest";
import { ignoredAmong } from "../../src/jobs/survey.ts";
import { commitStyleOf, inStyle, typeOf } from "../../src/project/commit-style.ts";
import { missingIn } from "../../src/project/missing.ts";
import { pullTemplateAmong, unticked } from "../../src/project/pull-template.ts";

test.each([
  [[".commitlintrc.json"], ["Add a thing"], "conventional"],
  [[], ["feat(ui)!: a", "fix: b", "Tidy"], "conventional"],
  [[], ["fix: a", "Add b", "parser: c"], "plain"],
  [[], ["chore: first commit"], "plain"],
])("with %j and the subjects %j, commits are %s", (paths, subjects, style) => {
  expect(commitStyleOf(paths, subjects)).toBe(style);
});

test.each([
  ["Add a banner.", ["a.js"], "feat: add a banner"],
  ["API keys expire", ["a.js"], "feat: api keys expire"],
  ["Fix the total", ["a.js"], "fix: fix the total"],
  ["Explain totals", ["README.md"], "docs: explain totals"],
  ["perf(cart): Cache totals", ["a.js"], "perf(cart): cache totals"],
])("the title %j for %j becomes %j", (title, paths, subject) => {
  expect([inStyle("conventional", typeOf(title, paths), title), inStyle("plain", "feat", title)]).toEqual([
    subject,
    title,
  ]);
});

test("the pull request template is found in any case, and its boxes are left to people", () => {
  const paths = ["docs/pull_request_template.md", ".github/PULL_REQUEST_TEMPLATE.md", "src/pull_request_template.md"];
  expect([pullTemplateAmong(paths), pullTemplateAmong(paths.slice(2))]).toEqual([paths[1], undefined]);
  expect(unticked("## Checks\r\n- [x] Tested\r\n  * [X] By hand\r\n")).toBe("## Checks\n- [ ] Tested\n  * [ ] By hand");
});

test("a planned file that git ignores is named with its pattern, unless a deeper file takes it back", () => {
  const files = { ".gitignore": ".env*\r\nlib/\r\n", "web/.gitignore": "!.env.example\n" };
  expect(ignoredAmong([".env.example", "src/lib/word.js", "web/.env.example", "src/a.js"], files)).toEqual([
    { path: ".env.example", pattern: ".env*", file: ".gitignore" },
    { path: "src/lib/word.js", pattern: "lib/", file: ".gitignore" },
  ]);
});

test.each([
  ["bash: line 1: pytest: command not found", "pytest"],
  ["sh: 1: mocha: not found", "mocha"],
  ["/usr/bin/env: ‘ruby’: No such file or directory", "ruby"],
  ["ModuleNotFoundError: No module named 'yaml.loader'", "yaml"],
  ["Error: Cannot find module '@scope/pad/lib'", "@scope/pad"],
  ["Error: Cannot find module '../src/pad'", null],
  ["ModuleNotFoundError: No module named 'shop.half'", null],
  ["bash: ./run.sh: No such file or directory", null],
  ["AssertionError: 1 != 2", null],
])("%j says that %j is not installed", (output, name) => {
  expect(missingIn(output, ["src/shop/__init__.py", "pytest.ini", "yaml.toml", "mocha.js"])).toBe(name);
});
