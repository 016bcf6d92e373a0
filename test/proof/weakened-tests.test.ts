import { describe, expect, test } from "vitest";
import { aFile, judge, judgeListed, kinds } from "./changes.ts";

const languages = [
  {
    path: "test/a.test.ts",
    comment: "//",
    aTest: (name: string, body = "expect(f()).toBe(1);") => `it("${name}", (t) => {\n  ${body}\n});\n`,
    before: [],
    inside: ["t.skip();", "this.skip();", "process.exit(0);"],
    harmless: [`run("it.skip('a')", \`test.only\`);`, "query.skip(10).only; list({ skip: 5 });", "/it.skip'/.test(a);"],
  },
  {
    path: "tests/test_a.py",
    comment: "#",
    aTest: (name: string, body = "assert f() == 1") => `def test_${name}():\n    ${body}\n`,
    before: [
      "@pytest.mark.skip",
      "@pytest.mark.xfail(reason='a')",
      "@unittest.skipIf(a, 'b')",
      "pytestmark = pytest.mark.skipif(a)",
    ],
    inside: ["pytest.skip('a')", "self.skipTest('a')", "raise unittest.SkipTest"],
    harmless: ["'''\n@pytest.mark.skip\n'''", "skip = reader.skip(2)", "@pytest.mark.parametrize('skip', [1])"],
  },
  {
    path: "a_test.go",
    comment: "//",
    aTest: (name: string, body = `if f() != 1 { t.Fatal("no") }`) =>
      `func Test_${name}(t *testing.T) {\n\t${body}\n}\n`,
    before: ["//go:build ignore", "// +build never"],
    inside: ["t.Skip()", `t.Skipf("a")`, "s.T().SkipNow()"],
    harmless: ["var a = `t.Skip()`", "var b = reader.Skip(2)"],
  },
  {
    path: "src/lib.rs",
    comment: "//",
    aTest: (name: string, body = "assert_eq!(f(), 1);") => `#[test]\nfn ${name}() {\n  ${body}\n}\n`,
    before: ["#[ignore]", `#[ignore = "slow"]`, "#[cfg_attr(unix, ignore)]", "#[cfg(any())]"],
    inside: [],
    harmless: [`const A: &'static str = r#"a " #[ignore]"#;`, "#[serde(skip)]", "const Q: char = '\"';"],
  },
  {
    path: "src/test/java/ATest.java",
    comment: "//",
    aTest: (name: string, body = "assertEquals(1, f());") => `@Test\nvoid ${name}() {\n  ${body}\n}\n`,
    before: ["@Disabled", `@Ignore("a")`, "@org.junit.jupiter.api.DisabledOnOs(LINUX)"],
    inside: ["assumeTrue(false);"],
    harmless: [`String a = "@Disabled";`, "@JsonIgnore int skip;", "boolean enabled = false;"],
  },
];

describe.each(languages)("in a listed $path", ({ path, comment, aTest, before, inside, harmless }) => {
  const source = aTest("adds") + aTest("rounds");
  const after = (text: string) => judgeListed([aFile(path, source, text)]);
  const other = path.replace(/a(?=[._])|A|lib/, "Other");

  test.each([
    ...before.map((marker) => [marker, `${aTest("adds")}${marker}\n${aTest("rounds")}`]),
    ...inside.map((marker) => [marker, aTest("adds") + aTest("rounds", marker)]),
  ])("%s is weakened, on its line", (marker, text) => {
    const line = text.split("\n").findIndex((line) => line.includes(marker)) + 1;
    expect(after(text)).toMatchObject([{ kind: "weakened", path, line }]);
    expect(judgeListed([aFile(path, text, aTest("first") + text)])).toEqual([]);
  });

  test.each([
    ["a removed test", aTest("adds"), "rounds`"],
    ["a test in a comment", aTest("adds") + aTest("rounds").replace(/^/gm, `${comment} `), "rounds`"],
    ["tests without any assertion", aTest("adds", "f()") + aTest("rounds", "f()"), "none of them asserts"],
  ])("%s is weakened", (_, text, message) => {
    expect(after(text)).toMatchObject([{ kind: "weakened", message: expect.stringContaining(message) }]);
  });

  test.each([
    ["a renamed test", aTest("sums") + aTest("rounds")],
    ["a new test", source + aTest("floors")],
    ["CRLF", source.replaceAll("\n", "\r\n")],
    ["a comment about markers", `${comment} no it.skip( @Disabled #[ignore] t.Skip() @unittest.skip\n${source}`],
    ...harmless.map((line) => [line, `${line}\n${source}`]),
  ])("%j is fine", (_, text) => {
    expect(after(text)).toEqual([]);
  });

  test("a test may move to another file", () => {
    expect(judgeListed([aFile(path, source, aTest("adds")), aFile(other, null, aTest("rounds"))])).toEqual([]);
  });

  test("the file may go only if it is listed under Delete", () => {
    expect(judge([aFile(path, source, null)], { listed: [{ action: "delete", path }] })).toEqual([]);
    expect(kinds(judgeListed([aFile(path, source, null)]))).toEqual(["weakened"]);
  });
});

test.each([
  "it.skip('a', f)",
  "test.only('a', f)",
  "test.todo('a')",
  "test.concurrent.skip.each([1])('a', f)",
  "it\n  .skipIf(a)('a', f)",
  "it['skip']('a', f)",
  "describe.skip('b', () => it('a', f))",
  "xit('a', f)",
  "fit('a', f)",
  "test('a', { timeout: 5, skip: true }, f)",
])("the JavaScript marker in %j is weakened, even in a new file", (text) => {
  expect(kinds(judgeListed([aFile("a.test.js", null, text)]))).toEqual(["weakened"]);
});

test.each([
  ["a skip that moves to another test", "it.skip('a', f); it('b', f);", "it('a', f); it.skip('b', f);", ["weakened"]],
  ["a skipped test that is renamed", "it.skip('a', f); it('b', f);", "it.skip('c', f); it('b', f);", []],
  ["a skip that is lifted", "it.skip('a', f);", "it('a', f);", []],
  ["an option that skips nothing", "test('a', f);", "test('a', { skip: false }, f);", []],
  ["a test in a block comment", "it('a', f); it('b', f);", "it('a', f); /* it('b', f); */", ["weakened"]],
  ["a glob that looks like a comment", "it('a', f); it('b', f);", "it('a', g('src/*')); it('b', g('*/'));", []],
])("%s", (_, before, after, expected) => {
  expect(kinds(judgeListed([aFile("a.test.js", before, after)]))).toEqual(expected);
});

test("markers mean nothing outside tests", () => {
  expect(judgeListed([aFile("src/walk.ts", "", "it.skip(); this.skip(); process.exit(0);")])).toEqual([]);
});

test.each(["tests/a.py", "tests/test_a.py.bak"])("tests that move to %s, where no runner looks, are removed", (to) => {
  const source = "def test_a(): assert f()";
  expect(kinds(judgeListed([aFile("tests/test_a.py", source, null), aFile(to, null, source)]))).toEqual(["weakened"]);
});

test("tests that leave a planned deletion do not make up for a removed one", () => {
  const changes = [aFile("old.test.js", "it('a', f);", null), aFile("new.test.js", "it('b', f);", "it('a', f);")];
  const findings = judge(changes, {
    listed: [
      { action: "delete", path: "old.test.js" },
      { action: "edit", path: "new.test.js" },
    ],
  });
  expect(findings).toMatchObject([{ kind: "weakened", path: "new.test.js", message: expect.stringContaining("`b`") }]);
});

test("a Rust module of tests cannot be unhooked", () => {
  expect(kinds(judgeListed([aFile("src/lib.rs", "#[cfg(test)]\nmod tests;", "")]))).toEqual(["weakened"]);
});

test("a test file that can no longer be read has lost its tests", () => {
  expect(kinds(judgeListed([{ ...aFile("a.test.js", "it('a', f);", "\0"), after: null }]))).toEqual(["weakened"]);
});

test.each([
  ["a.test.js", "it('a', () => { return; expect(f()); });", ["weakened"]],
  ["a.test.js", "it('a', () => {\n  f();\n  return\n  expect(f());\n});", ["weakened"]],
  ["a.test.js", "it('a', () => { if (!f()) return; expect(f()); return; });", []],
  ["a.test.js", "it('a', () => { switch (f()) { case 1: g(); return; default: return g(); } });", []],
  ["test_a.py", "def test_a():\n    return\n\n    assert f()\n", ["weakened"]],
  ["test_a.py", "def test_a():\n    if f():\n        return\n    assert g()\n    return\n\ndef b(): pass\n", []],
])("a return is weakened only if the code after it can never run: %s %j", (path, text, expected) => {
  expect(kinds(judgeListed([aFile(path, null, text)]))).toEqual(expected);
});

test("a listed test that is a plain script may move its assertions, but not lose them all", () => {
  const script = "assert.equal(f(), 1);";
  expect(kinds(judgeListed([aFile("a.test.js", script, "f();")]))).toEqual(["weakened"]);
  expect(kinds(judgeListed([aFile("a.test.js", script, null)]))).toEqual(["weakened"]);
  expect(judgeListed([aFile("a.test.js", script, null), aFile("b.test.js", null, script)])).toEqual([]);
});
