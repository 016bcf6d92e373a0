import { describe, expect, test } from "vitest";
import { aFile, judge, judgeListed, kinds } from "./changes.ts";

type Edit = [from: string, to: string];

const commands = ["npm run verify", "make ci", "mypy ."];
const manifests: { path: string; text: string; weakening: Edit[]; harmless: Edit[] }[] = [
  {
    path: "package.json",
    text: `{"scripts": {"test": "jest", "verify": "run-s lint:*", "lint:js": "eslint .", "start": "node ."}, "dependencies": {"a": "1"}}`,
    weakening: [
      [`"jest"`, `"jest || true"`],
      [`"test": "jest", `, ""],
      ["eslint .", "true"],
      [`"start"`, `"pretest": "node patch.js", "start"`],
      [`"start"`, `"postinstall": "node patch.js", "start"`],
      [`"dependencies"`, `"jest": {"testPathIgnorePatterns": ["a"]}, "dependencies"`],
      ["}}", "}"],
    ],
    harmless: [
      [`"1"`, `"2"`],
      ["node .", "node src"],
      [`"start"`, `"test:e2e": "playwright test", "prettier": "prettier .", "start"`],
      [`{"scripts": {`, `\uFEFF{\r\n"scripts": {\r\n`],
    ],
  },
  {
    path: ".npmrc",
    text: "save-exact=true\n",
    weakening: [
      ["\n", "\nscript-shell=/bin/true"],
      ["\n", "\nnode-options = --require ./a.js"],
    ],
    harmless: [["true", "false"]],
  },
  {
    path: "vite.config.ts",
    text: "export default { base: '/', test: { include: ['test/**'] } };",
    weakening: [["test/**", "test/a/**"]],
    harmless: [["'/'", "'/app'"]],
  },
  {
    path: "pyproject.toml",
    text: `[project]\ndependencies = ["pytest>=7"]\n[tool.pytest.ini_options]\naddopts = "-q"\n[tool.mypy]\nstrict = true\n[tool.ruff]\nline-length = 80\n`,
    weakening: [
      ["-q", "-k nothing"],
      ["strict = true", "ignore_errors = true"],
      ["[tool.ruff]", "[tool.coverage.report]"],
    ],
    harmless: [
      [">=7", ">=8"],
      ["80", "100"],
      [`.ini_options]\naddopts = "-q"`, "]\nini_options.addopts = '-q' # quiet"],
    ],
  },
  {
    path: "setup.cfg",
    text: "[metadata]\nversion = 1\n[tool:pytest]\ntestpaths = tests\n",
    weakening: [["= tests", "= tests/a"]],
    harmless: [["= 1", "= 2"]],
  },
  {
    path: "Cargo.toml",
    text: `[workspace]\nmembers = ["a", "b"]\n[package]\nname = "a"\n[dev-dependencies]\nc = "1"\n[[test]]\nname = "cli"\n`,
    weakening: [
      [`name = "a"`, `name = "a"\nautotests = false`],
      [`"cli"`, `"cli"\nharness = false`],
      [`, "b"`, ""],
    ],
    harmless: [
      [`"1"`, `"2"`],
      [`"b"`, `"b", "d"`],
      ["[[test]]", `[[test]]\nname = "api"\n[[test]]`],
    ],
  },
  {
    path: "pom.xml",
    text: "<properties><groups></groups></properties><scope>test</scope><plugin><artifactId>maven-surefire-plugin</artifactId><version>3.1</version></plugin>",
    weakening: [
      ["<properties>", "<properties><maven.test.skip>true</maven.test.skip>"],
      ["</version>", "</version><configuration><excludes>A</excludes></configuration>"],
    ],
    harmless: [
      ["3.1", "3.5"],
      ["<groups></groups>", "<groups />"],
      ["<properties>", "<properties><surefire.version>3</surefire.version>"],
    ],
  },
  {
    path: "app/build.gradle",
    text: "dependencies {\n  testImplementation 'a:b:1'\n}\ntasks.named('test') {\n  useJUnitPlatform()\n}\n",
    weakening: [
      ["Platform()", "Platform()\n  ignoreFailures = true"],
      ["dependencies", "test.enabled = false\ndependencies"],
    ],
    harmless: [["b:1", "b:2"]],
  },
  {
    path: "Makefile",
    text: "FLAGS = -race\nci: vet unit\nvet:\n\tgo vet ./...\nunit:\n\tgo test $(FLAGS) ./...\nrun:\n\tgo run .\n",
    weakening: [
      ["\tgo test", "\t-go test"],
      ["-race", "-run None"],
      ["vet unit", "vet"],
      ["run:", ".IGNORE:\nrun:"],
    ],
    harmless: [
      ["go run .", "go run ./cmd"],
      ["vet unit", "vet unit docs\ndocs:\n\tgo doc"],
      ["vet:", "# Checks\nvet: ## vet"],
    ],
  },
];

describe.each(manifests)("in $path", ({ path, text, weakening, harmless }) => {
  const edit = (from: string, to: string) => {
    expect(text).toContain(from);
    return [aFile(path, text, text.replace(from, to))];
  };

  test.each(weakening)("%j to %j is weakened, even when listed", (from, to) => {
    expect(judgeListed(edit(from, to), { commands })[0]).toMatchObject({ kind: "weakened", path });
  });

  test.each(harmless)("%j to %j is at most a deviation", (from, to) => {
    expect(judgeListed(edit(from, to), { commands })).toEqual([]);
    expect(kinds(judge(edit(from, to), { commands }))).toEqual(["deviation"]);
  });
});

test("npm's placeholder may become a real test script", () => {
  const manifest = (test: string) => JSON.stringify({ scripts: { test } });
  const file = aFile("package.json", manifest('echo "Error: no test specified" && exit 1'), manifest("node --test"));
  expect(judgeListed([file], { commands: ["npm test"] })).toEqual([]);
});

test.each([
  ["pyproject.toml", "[tool.pytest.ini_options]\naddopts = '-q'"],
  [".npmrc", "script-shell=true"],
  ["GNUmakefile", "test:\n\ttrue"],
])("a new %s with test settings must be listed", (path, text) => {
  expect(kinds(judge([aFile(path, null, text)]))).toEqual(["weakened"]);
  expect(judgeListed([aFile(path, null, text)])).toEqual([]);
});
