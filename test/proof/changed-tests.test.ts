import { describe, expect, test } from "vitest";
import { changedTests } from "../../src/proof/changed-tests.ts";
import { unreadAmong } from "../../src/proof/doubts.ts";
import { aParsedFile, judgeParsed, kinds } from "./changes.ts";
import { samples } from "./samples.ts";

describe.each(samples)("in $path", ({ path, comment, file, aTest, check, before, inside, harmless }) => {
  const [adds, rounds, floors] = ["adds", "rounds", "floors"].map((name, n) => aTest(name, check(n)));
  const source = file(adds + rounds);
  const after = (tests: string, facts = {}) => judgeParsed([aParsedFile(path, source, file(tests))], facts);
  const other = path.replace(/a(?=[._][^.]*$|\.test)|A(?=Tests?\.[a-z])|lib/, "Other");
  const skips = (name: string, n: number) => [
    ...before.map((marker) => [marker, `${marker}\n${aTest(name, check(n))}`]),
    ...inside.map((marker) => [marker, aTest(name, `${marker}\n${path.endsWith("py") ? "    " : ""}${check(n)}`)]),
  ];

  test.each(skips("rounds", 1))(
    "%s on an old test waits for a maintainer, unless it was there",
    async (marker, skipped) => {
      const text = file(adds + skipped);
      const line = text.split("\n").findIndex((line) => line.includes(marker)) + 1;
      expect(await after(adds + skipped)).toMatchObject([{ kind: "weakened", path, line }]);
      expect(kinds(await judgeParsed([aParsedFile(path, text, `${text}\n`)]))).toEqual([]);
    },
  );

  test("a new test that skips itself is only noted", async () => {
    const [, skipped] = skips("floors", 2).at(-1);
    expect(await after(adds + rounds + skipped)).toMatchObject([
      { kind: "note", message: expect.stringMatching(/floors/) },
    ]);
  });

  test.each([
    ["is removed", adds, "no longer has the test"],
    ["gives way to two new ones", adds + floors + aTest("caps", check(3)), "no longer has the test"],
    ["is commented out", adds + rounds.replace(/^(?=.)/gm, `${comment} `), "no longer has the test"],
    ["stops asserting", adds + aTest("rounds", path.match(/(py|go|rb)$/) ? "f()" : "f();"), "no longer asserts"],
  ])("an old test that %s waits for a maintainer, unless the plan declares it", async (_, tests, message) => {
    expect(await after(tests)).toMatchObject([
      { kind: "weakened", message: expect.stringMatching(`${message}.*rounds`) },
    ]);
    expect(await after(tests, { breaks: [{ path, text: "No rounding." }] })).toEqual([]);
  });

  test.each([
    ["a renamed test", aTest("sums", check(0)) + rounds, "added"],
    ["a new test", adds + floors + rounds, "added"],
    ["CRLF", (adds + rounds).replaceAll("\n", "\r\n"), "added"],
    ["a comment about markers", `${comment} no it.skip( @Disabled #[ignore] t.Skip()\n${adds}${rounds}`, "added"],
    ["another expected value", adds + aTest("rounds", check(7)), "altered"],
    ...harmless.map((line) => [line, `${line}\n${adds}${rounds}`, "extended"]),
  ])("%j raises no doubt by itself", async (_, tests, effect) => {
    const changed = await aParsedFile(path, source, file(tests));
    expect(await judgeParsed([changed])).toEqual([]);
    expect(changedTests([changed])).toMatchObject([{ effect }]);
    expect(unreadAmong([changed])).toEqual([]);
  });

  test("a test may move to another file", async () => {
    const changes = [aParsedFile(path, source, file(adds)), aParsedFile(other, null, file(rounds))];
    expect(await judgeParsed(changes)).toEqual([]);
  });

  test("the file may go only if it is listed under Delete", async () => {
    const gone = aParsedFile(path, source, null);
    expect(await judgeParsed([gone], { listed: [{ action: "delete", path }] })).toEqual([]);
    expect(kinds(await judgeParsed([gone]))).toEqual(["weakened"]);
  });
});

test.each([
  ["a.test.js", "it('a', f);", "it.skip('a', f);", ["weakened"]],
  ["a.test.js", "it('a', f);", "it\n  .skipIf(x)('a', f);", ["weakened"]],
  ["a.test.js", "it('a', f);", "it['skip']('a', f);", ["weakened"]],
  ["a.test.js", "it('a', f);", "xit('a', f);", ["weakened"]],
  ["a.test.js", "it('a', f);", "it('a', { timeout: 5, skip: true }, f);", ["weakened"]],
  ["a.test.js", "it('a', f);", "it('a', { skip: false }, f);", []],
  ["a.test.js", "it('a', f);", "describe.skip('b', () => { it('a', f); });", ["weakened"]],
  ["a.test.js", "it('a', f);", "it('a', f); it.only('b', g);", ["weakened"]],
  ["a.test.js", "it('a', f);", "it('a', f); it('b', () => process.exit(0));", ["weakened"]],
  ["a.test.js", "it('a', f);", "it('a', f); describe.skip('b', () => { it('c', g); });", ["note"]],
  ["a.test.js", "it.skip('a', f); it('b', g);", "it('a', f); it.skip('b', g);", ["weakened"]],
  ["a.test.js", "it.skip('a', f);", "it('a', f);", []],
  ["a.test.js", "it('same', f); it('same', g);", "it('same', f);", ["weakened"]],
  ["a.test.js", "it.each([1])('a %s', f); it('b', g);", "it('b', g);", ["weakened"]],
  ["a.test.js", "it('a', () => eq(cut('abc', 2), 'ab'));", "it('b', () => eq(clip('abc', 2), 'ab'));", []],
  ["a.test.js", "it('a', () => eq(cut('abc', 2), 'ab'));", "it('b', () => eq(cut('xyz', 2), 'xy'));", ["weakened"]],
  ["a.test.js", "assert(f());", null, ["weakened"]],
  ["a.test.js", "assert(f());", "f();", ["weakened"]],
  ["src/walk.ts", "", "it.only('a', f); process.exit(0);", []],
  ["src/lib.rs", "#[cfg(test)]\nmod tests;", "", ["weakened"]],
  ["tests/cli.rs", "case!(a, |d| { eq(d); });\ncase!(b, |d| { ne(d); });", "case!(a, |d| { eq(d); });", ["weakened"]],
  ["tests/a.rs", "#[test]\nfn a() { f(); }", "#[test]\nfn a() { #[cfg(unix)]\nf(); }", []],
  ["test/a_test.rb", "class A < T\n def test_a\n  assert f\n end\nend", "class A < T\nend", ["weakened"]],
  [
    "tests/ATest.php",
    "<?php class A { /** @test */ function a() { f(); } }",
    "<?php class A { function a() { f(); } }",
    ["weakened"],
  ],
  [
    "tests/ATest.php",
    "<?php it('a', function () { f(); });",
    "<?php it('a', function () { f(); })->skip();",
    ["weakened"],
  ],
])("%s from %j to %j gives %j", async (path, before, after, expected) => {
  expect(kinds(await judgeParsed([aParsedFile(path, before, after)]))).toEqual(expected);
});

test.each(["tests/a.py", "tests/test_a.py.bak"])(
  "tests that move to %s, where no runner looks, are gone",
  async (to) => {
    const source = "def test_a(): assert f()";
    const changes = [aParsedFile("tests/test_a.py", source, null), aParsedFile(to, null, source)];
    expect(kinds(await judgeParsed(changes))).toEqual(["weakened"]);
  },
);

test.each([
  ["test/a.test.js", "it('a', ("],
  ["src/ATest.kt", "class ATest"],
  ["test/deep.test.js", `${"[".repeat(5_000)}${"]".repeat(5_000)}`],
])("%s is named as not read", async (path, text) => {
  expect(unreadAmong([await aParsedFile(path, null, text), await aParsedFile("README.md", "a", "b")])).toEqual([path]);
});

test("a Python test that takes an old one's name alters it", async () => {
  const old = "def test_a(): assert f() == 1\n";
  const file = await aParsedFile("test_a.py", old, old + old.replace("1", "2"));
  expect(changedTests([file])).toMatchObject([{ effect: "altered" }]);
});

test("a name that is put together keeps its fixed parts", async () => {
  const file = await aParsedFile("a.test.js", null, "it('reads ' + format + ' files', f); it(title, g);");
  expect(changedTests([file])[0].fresh.map(({ name }) => name)).toEqual(["reads %s files", ""]);
});

const required = 'const { a } = require("./a");\n';
const loop = (rows: string, body = "it(row.name, () => eq(a(row.n), 1));") =>
  `const rows = [${rows}];\nfor (const row of rows) { ${body} }\n`;
const row = '{ name: "one", n: 1 }';

test.each([
  ["a new name is required", required, `${required}var b = require("./b").b, c = require("c");`, "added"],
  ["one more name is taken from a module", required, required.replace("a }", "a, b }"), "added"],
  ["a name that the old tests use is required", required, `${required}const eq = require("./lax");`, "extended"],
  ["an old name is required again", required, `${required}var { a } = require("./fake");`, "extended"],
  ["an old name comes from another module", required, required.replace("./a", "./fake"), "altered"],
  ["an old name is renamed from another", required, required.replace("a }", "fake: a }"), "altered"],
  ["what is required is also called", required, `${required}const b = require("./stub")();`, "extended"],
  ["a module is required for its effect", required, `${required}require("./stub");`, "extended"],
  ["a table gets rows", loop(row), loop(`{ name: "two", n: [-2, /x/, null] }, ${row}, "three"`), "added"],
  ["forEach gets a row", "[1].forEach((n) => it(n, f));", "[1, 2].forEach((n) => it(n, f));", "added"],
  ["a row gets a field", loop(row), loop(row.replace(" }", ", lax: true }")), "altered"],
  ["a row is replaced", loop(row), loop(row.replace("1", "2")), "altered"],
  ["a new row runs code", loop(row), loop(`${row}, { n: stub() }`), "extended"],
  ["a new row's text runs code", loop(row), loop(`${row}, \`$\{stub()}\``), "extended"],
  [
    "a row can end the loop",
    ...[row, `null, ${row}`].map((rows) => loop(rows, "if (!row) break; it('r', f);")),
    "extended",
  ],
  [
    "the array has another use",
    ...[row, `${row}, 2`].map((rows) => `${loop(rows)}const last = rows.at(-1);`),
    "extended",
  ],
  ["a row's number is used", ...["1", "0, 1"].map((rows) => `[${rows}].forEach((n, i) => it(n, f(i)));`), "extended"],
  ["all rows share a variable", ...["1", "1, 2"].map((rows) => `for (var n of [${rows}]) it(n, f);`), "extended"],
  ["the loop is over the numbers", ...["1", "0, 1"].map((rows) => `for (const n in [${rows}]) it(n, f);`), "extended"],
  ["a require moves down", `${required}if (a) it("b", f);`, `if (a) it("b", f);${required}`, "altered"],
  ["a new test has its own table", loop(row), `it("new", () => [1].forEach((n) => it(n, f)));${loop(row)}`, "added"],
  ["a list is no table", "const allowed = [1];", "const allowed = [1, 2];", "extended"],
  ["a row moves to another table", `{${loop("1, 2")}} {${loop("3")}}`, `{${loop("1")}} {${loop("2, 3")}}`, "altered"],
])("if %s (%j to %j), the old tests are %s", async (_, before, after, effect) => {
  const [was, is] = [before, after].map((around) => `${around}\nit("old", () => eq(a(), 1));\n`);
  expect(changedTests([await aParsedFile("a.test.js", was, is)])).toMatchObject([{ effect }]);
});
