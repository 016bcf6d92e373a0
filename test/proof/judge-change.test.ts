import { expect, test } from "vitest";
import { aFile, aParsedFile, judge, judgeListed, kinds } from "./changes.ts";

const edited = (path: string) => [aFile(path, "a", "b")];

test("an empty change proves nothing", () => {
  expect(kinds(judge([]))).toEqual(["unchanged"]);
});

test("lock files are a change, and are not judged unless they are protected", () => {
  expect(judge([...edited("package-lock.json"), ...edited("api/go.sum")])).toEqual([]);
  expect(kinds(judge(edited("api/go.sum"), { protectedPaths: ["api"] }))).toEqual(["forbidden"]);
});

test.each([
  ["plans/1.md", "forbidden", "forbidden"],
  [".github/workflows/ci.yml", "forbidden", "forbidden"],
  [".github/workflows/yarn.lock", "forbidden", "forbidden"],
  [".github/planfirst.yml", "forbidden", null],
  ["src/app.ts", "deviation", null],
  ["docs/testing.md", "deviation", null],
  ["plans/2.md", "deviation", null],
  ["test/app.test.ts", "deviation", null],
  ["src/__snapshots__/app.test.ts.snap", "deviation", null],
  ["pkg/testdata/input.json", "deviation", null],
  ["scripts/run-tests.js", "weakened", null],
  ["web/jest.config.cjs", "weakened", null],
  ["tox.ini", "weakened", null],
  ["gradlew", "weakened", null],
])("a change to %s is %s, and when listed %s", (path, unlisted, listed) => {
  expect(judge(edited(path))).toMatchObject([
    { kind: unlisted, path, message: expect.stringContaining(`\`${path}\``) },
  ]);
  expect(kinds(judgeListed(edited(path)))).toEqual(listed ? [listed] : []);
});

test.each([
  ["db/migrations", "db/migrations/.old/1.sql", "forbidden"],
  ["/db/", "db/1.sql", "forbidden"],
  ["/db/", "src/db/1.sql", "deviation"],
  ["*.pem", "keys/a.pem", "forbidden"],
  ["src/{auth,billing}/**", "src/auth/a.ts", "forbidden"],
  ["src/auth", "src/author.ts", "deviation"],
])("with %s protected, an unlisted %s is %s", (glob, path, kind) => {
  expect(kinds(judge(edited(path), { protectedPaths: [glob] }))).toEqual([kind]);
  expect(judgeListed(edited(path), { protectedPaths: [glob] })).toEqual([]);
});

test.each([
  ["web/node_modules/a/index.js", "forbidden"],
  ["conftest.py", "weakened"],
  ["vitest.config.ts", "weakened"],
  ["pytest.py", "weakened"],
  [".cargo/config.toml", "weakened"],
  ["test/new.test.ts", "deviation"],
  ["test/fixtures/new.json", "deviation"],
  [".npmrc", "deviation"],
])("a new unlisted %s is %s", (path, kind) => {
  expect(kinds(judge([aFile(path, null, "a")]))).toEqual([kind]);
});

test("a glob in the plan does not let files into node_modules", () => {
  const findings = judge([aFile("node_modules/a/index.js", null, "a")], {
    listed: [{ action: "edit", path: "**/*.js" }],
  });
  expect(kinds(findings)).toEqual(["forbidden"]);
});

test.each([
  ["./check.sh --all", "check.sh", "weakened"],
  ["CI=1 bash -e tools/ci.sh && echo ok", "tools/ci.sh", "weakened"],
  ["cd web && node 'smoke.mjs'", "web/smoke.mjs", "weakened"],
  ["uv run python -m tools.smoke", "tools/smoke.py", "weakened"],
  ["npx jest --config=ci.json", "ci.json", "weakened"],
  ["if true; then node 'my tools/smoke.js'; fi", "my tools/smoke.js", "weakened"],
  ["bash -c 'cd web && ./smoke.sh'", "web/smoke.sh", "weakened"],
  ["npm run typecheck", "tsconfig.json", "weakened"],
  ["pytest", "tsconfig.json", "deviation"],
  ["npx eslint src/app.ts", "src/app.ts", "deviation"],
  ["node check.js README.md", "README.md", "deviation"],
])("with the command %s, an unlisted %s is %s", (command, path, kind) => {
  expect(kinds(judge(edited(path), { commands: [command] }))).toEqual([kind]);
});

test.each([
  ["npm run ci", "tools/go.js", "weakened"],
  ["npm run ci", "tsconfig.json", "weakened"],
  ["npm run ci", "tools/serve.js", "deviation"],
  ["make check", "tools/all.sh", "weakened"],
])("through the scripts behind %s, an unlisted %s is %s", (command, path, kind) => {
  const manifests = {
    "package.json": '{"scripts": {"ci": "tsc && npm run go", "go": "node tools/go.js", "dev": "node tools/serve.js"}}',
    Makefile: "check:\n\t@sh tools/all.sh\n",
  };
  expect(kinds(judge(edited(path), { commands: [command], manifests }))).toEqual([kind]);
});

test("messages say what happened to which file, the gravest first", async () => {
  const findings = judge([
    aFile("README.md", "a", "b"),
    aFile("conftest.py", null, "a"),
    await aParsedFile("a.test.js", "it('adds', f);\nit('rounds', g);", "\nit.skip('adds', f);"),
    aFile("package.json", '{"scripts": {"test": "jest"}}', '{"scripts": {"test": "true"}}'),
    aFile("plans/1.md", "a", null),
  ]);
  expect(findings.map(({ message }) => message)).toEqual([
    "`plans/1.md` is the approved plan, which a task may not change.",
    "`a.test.js` has a new `it.skip` on line 2, which turns off the test `adds`.",
    "`a.test.js` no longer has the test `rounds`.",
    "`package.json` changes `scripts.test`, which affects the tests or the Verify commands.",
    "`conftest.py` configures how tests or checks run and was added, but the plan does not list it.",
    "`README.md` was changed, but the plan does not list it.",
  ]);
});
