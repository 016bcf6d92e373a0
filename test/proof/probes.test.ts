import { expect, test } from "vitest";
import { parse } from "../../src/jobs/proof/parse.ts";
import { probesFor } from "../../src/proof/probes.ts";
import { aParsedFile } from "./changes.ts";

const probes = async (path: string, before: string | null, after: string) =>
  probesFor([await aParsedFile(path, before, after)]);
const faults = async (...args: Parameters<typeof probes>) => (await probes(...args)).map(({ fault }) => fault);

test.each([
  ["a.js", "function cap(n) { if (n < 9) { return n; } return 0; }"],
  ["a.ts", "function cap(n: number): number { if (n < 9) { return n; } return 0; }"],
  ["a.tsx", "const cap = (n: number) => (n < 9 ? <b>{n}</b> : 0);"],
  ["a.py", 'def cap(n):\n    """Caps it."""\n    if n < 9:\n        return n\n    return 0\n'],
  ["a.go", "package a\nfunc cap(n int) (int, error) { if n < 9 { return n, nil }; return 0, nil }"],
  ["a.rs", "fn cap(n: u8) -> u8 { if n < 9 { n } else { 0 } }"],
  ["A.java", "class A { int cap(int n) { if (n < 9) { return n; } return 0; } }"],
  ["a.rb", "def cap(n)\n  return n if n < 9\n  0\nend\n"],
  ["A.cs", "class A { int cap(int n) { if (n < 9) { return n; } return 0; } }"],
  ["a.php", "<?php function cap($n) { if ($n < 9) { return $n; } return 0; }"],
])("a new function in %s gets each kind of probe, and each one parses", async (path, source) => {
  const made = await probes(path, null, source);
  expect(made.map(({ fault }) => fault)).toEqual([
    "`cap` does nothing",
    expect.stringMatching(/^the condition `\(?\$?n < 9\)?` is negated$/),
    "this `<` becomes `<=`",
    "this `9` becomes `10`",
    "this `0` becomes `1`",
  ]);
  for (const probe of made) {
    expect(probe.text()).not.toBe(source);
    expect((await parse(path, probe.text())).hasErrors).toBe(false);
  }
});

test("only changed lines are probed, whatever the line endings and the characters before them", async () => {
  const before = 'function f(a) {\n  say("😀é");\n  if (a > 1) return 2;\n  return a;\n}\n';
  const after = before.replace("return a;", "return a >= b;").replaceAll("\n", "\r\n");
  const made = await probes("a.js", before, after);
  expect(made.map(({ line }) => line)).toEqual([4, 1]);
  expect(made[0].text()).toBe(after.replace(">=", ">"));
});

test("the function around a changed line is emptied too, within the first eight", async () => {
  const changed = (code: string) =>
    faults("a.js", "function f(a, b) {\n  g(a);\n  return a;\n}", `function f(a, b) {\n  g(a);\n  return ${code};\n}`);
  expect(await changed("b")).toEqual(["`f` does nothing"]);
  expect((await changed("[1, 2, 3, 4, 5, 6, 7, 8, 9]")).indexOf("`f` does nothing")).toBe(7);
});

test("a string loses all of its text, so that a check for part of it fails too", async () => {
  expect(await faults("a.py", null, 'A = f"no {b}"')).toEqual(['this `f"no {b}"` becomes `f"x"`']);
});

test.each([
  ["a.js", "// Adds 1."],
  ["a.js", 'logger.info("sum", a + 1);'],
  ["a.js", 'import b from "b";'],
  ["a.js", 'const b = require("b");'],
  ["a.ts", 'type Size = "s" | 1;'],
  ["a.py", '"""Adds 1."""'],
  ["a.py", 'warnings.warn("old", stacklevel=2)'],
  ["a.rs", "#[cfg(test)]\nmod tests { #[test]\nfn a() { f(1 < 2); } }"],
  ["test/a.test.js", "f(1 < 2);"],
  ["examples/a.js", "f(1 < 2);"],
  ["README.md", "1 < 2"],
])("in %s, %j gets no probe", async (path, added) => {
  expect(await faults(path, "", added)).toEqual([]);
});

test("reformatting changes no code", async () => {
  expect(await faults("a.js", "if (a<1) {\nf('x')\n}", 'if (a < 1) {\n  f("x");\n}')).toEqual([]);
});

test("an error's text is not probed, but that it is thrown is", async () => {
  const source = 'function f() {\n  throw new Error("Not yet");\n}';
  expect(await faults("a.js", null, source)).toEqual(["`f` does nothing", '`throw new Error("Not yet");` is left out']);
});

test("a file that is only reformatted gets no probe, but brackets that regroup do", async () => {
  const before = "function f(a) { a.x = 1, g(a + 1 * 2, 3) }";
  expect(await faults("a.js", before, "function f(a) {\n  (a.x = 1), g(\n    a + (1 * 2),\n    3,\n  );\n}")).toEqual(
    [],
  );
  expect(await faults("a.js", before, before.replace("a + 1", "(a + 1)"))).not.toEqual([]);
});
