import { expect, test } from "vitest";
import { ownersOf } from "../../src/jobs/survey.ts";

test.each([
  ["*", "a/.b/c", true],
  ["*.js", "a/b.js", true],
  ["*.js", "a/b.JS", false],
  ["/docs/", "docs/a/b.md", true],
  ["/docs/", "a/docs/b.md", false],
  ["apps/", "a/apps/b/c.ts", true],
  ["docs/*", "docs/a.md", true],
  ["docs/*", "docs/a/b.md", false],
  ["/*", "a/b.md", false],
  ["docs/**", "docs/a/b.md", true],
  ["**/logs", "a/logs/b/c.log", true],
  ["my\\ docs/", "my docs/a.md", true],
  ["a#b", "a#b", true],
  ["!a.md", "b.md", false],
  ["[ab].md", "a.md", false],
  ["app/\\[id\\]/", "app/[id]/page.tsx", true],
])("the pattern %s and the path %s match: %s", (pattern, path, matches) => {
  expect(ownersOf(`${pattern} @owner`, [path]).users).toEqual(matches ? ["owner"] : []);
});

test.each([
  ["the last match wins", "* @all\nsrc/ @source\n*.md @docs", ["source"]],
  ["a line without owners leaves the file unowned", "* @all\nsrc/", []],
  ["comments are not owners", "# * @a\n* @all # not @b", ["all"]],
  ["a line with a malformed owner is skipped", "* @all\nsrc/ source", ["all"]],
  ["a negation is skipped", "* @all\n!src/", ["all"]],
  ["e-mail owners are left out", "* @all\nsrc/ dev@example.com @source", ["source"]],
  ["Windows' habits change nothing", "\uFEFF*\t@all\r\n\r\n*.md @docs\r\n", ["all"]],
])("%s", (_, codeowners, users) => {
  expect(ownersOf(codeowners, ["src/a.ts"])).toEqual({ users, teams: [] });
});

test("owners of several files are named once, teams by their slug", () => {
  const owners = ownersOf("*.ts @acme/web @dev\n*.go @acme/api @acme/web @dev", ["a.ts", "b.go", "c.md"]);
  expect(owners).toEqual({ users: ["dev"], teams: ["web", "api"] });
});
