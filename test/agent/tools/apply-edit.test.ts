import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { applyEdit } from "../../../src/agent/tools/apply-edit.ts";

describe("an exact match", () => {
  test.each([
    ["may be part of a line", "a = f(1);\n", "f(1)", "g(2)", "a = g(2);\n"],
    ["takes dollar signs literally", "a\n", "a", "$& $1 $$", "$& $1 $$\n"],
    ["keeps CRLF", "a\r\nb\r\n", "a\nb", "a\nx\ny", "a\r\nx\r\ny\r\n"],
    ["keeps LF", "a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n"],
    ["extends a last line with the file's ending", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"],
    ["keeps mixed endings around the change", "a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "a\nb\nX\nd", "a\r\nb\nX\r\nd\n"],
    ["deletes a whole CRLF", "a\r\nb\r\nc", "\nb", "", "a\r\nc"],
    ["keeps the byte-order mark", "\uFEFFa\n", "a", "b", "\uFEFFb\n"],
    ["does not double the mark", "\uFEFFa\n", "\uFEFFa", "\uFEFFb", "\uFEFFb\n"],
    ["wins over tolerant ones", "a \nb\na\nb\n", "a\nb", "c", "a \nb\nc\n"],
  ])("%s", (_name, file, oldText, newText, text) => {
    expect(applyEdit(file, oldText, newText)).toMatchObject({ kind: "edited", text, ignored: null });
  });
});

describe("a tolerant match", () => {
  test.each([
    ["keeps trailing spaces on repeated lines", "a  \nb \nc \n", "a\nb\nc", "a\nX\nc", "a  \nX\nc \n"],
    ["deletes whole lines", "a\nb \nc\n", "b\n", "", "a\nc\n"],
    ["adds no final line break", "a\nb", "b\n", "c\n", "a\nc"],
    ["indents deeper", "    if a:\n      b\n", "if a:\n  b", "if c:\n  d\n    e", "    if c:\n      d\n        e\n"],
    ["indents less", "a\n  b\n", "    a\n      b", "    c\n      d", "c\n  d\n"],
    ["can step out of the passage", "    a\n    b\n", "  a\n  b", "  a\nc", "    a\n  c\n"],
    ["turns spaces into the file's tabs", "\ta\n", "    a", "    b\n        c", "\tb\n\t\tc\n"],
    ["turns tabs into the file's spaces", "  a\n", "\ta", "\tb\n\t\tc", "  b\n    c\n"],
    ["does not indent blank lines", "  a\n  b\n", "a\nb\n", "a\n\nb\n", "  a\n\n  b\n"],
    ["keeps typography on repeated lines", "“a” – b\r\nc\r\n", '"a" - b\nc', '"a" - b\nd', "“a” – b\r\nd\r\n"],
  ])("%s", (_name, file, oldText, newText, text) => {
    expect(applyEdit(file, oldText, newText)).toMatchObject({ kind: "edited", text, ignored: expect.any(String) });
  });

  test("never accepts a different word", () => {
    expect(applyEdit("return total + 1;\n", "return total + 2;", "").kind).toBe("missed");
  });

  test("needs more than white space", () => {
    expect(applyEdit("a\n\nb", "   ", "x").kind).toBe("missed");
  });
});

test.each([
  ["exact", "a\nb\na\n", "a", [1, 3]],
  ["overlapping", "a\na\na\n", "a\na", [1, 2]],
  ["tolerant", " a\n b\n  a\n  b\n", "a\nb", [1, 3]],
])("two %s matches are ambiguous", (_name, file, oldText, lines) => {
  expect(applyEdit(file, oldText, "x")).toEqual({ kind: "ambiguous", lines, more: false });
});

test("a miss points to the most similar passage", () => {
  const file = Array.from({ length: 50 }, (_, n) => `function f${n}() {\n  return ${n} * scale;\n}`).join("\n");
  const edit = applyEdit(file, "function f30() {\n  return 30 * factor;\n}", "");
  expect(edit).toMatchObject({ nearest: { line: 89, lines: expect.arrayContaining(["  return 30 * scale;"]) } });
});

test("an exact edit changes nothing outside its passage, whatever the line endings", () => {
  const text = fc.string({ unit: fc.constantFrom("a", " ", "\t", "\n", "\r\n", "’", "😀", "$&") });
  const lf = (value: string) => value.replaceAll("\r\n", "\n");
  fc.assert(
    fc.property(text, text, text, text, (before, inside, after, replacement) => {
      const edit = applyEdit(`\uFEFF${before}<${inside}>${after}`, lf(`<${inside}>`), replacement);
      const result = edit.kind === "edited" ? edit.text : "";
      expect(result.startsWith(`\uFEFF${before}`) && result.endsWith(after)).toBe(true);
      expect(lf(result)).toBe(lf(`\uFEFF${before}${replacement}${after}`));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("replacing a loosely quoted passage with itself changes no byte", () => {
  const line = fc.tuple(
    fc.constantFrom("", "  ", "\t"),
    fc.constantFrom("a", "“b”", ""),
    fc.constantFrom("\n", " \r\n"),
  );
  fc.assert(
    fc.property(fc.array(line), (lines) => {
      const file = ` start \n${lines.flat().join("")} end`;
      const quoted = ["start", ...lines.map(([, word]) => word.replace(/[“”]/g, '"')), "end"].join("\n");
      expect(applyEdit(file, quoted, quoted)).toMatchObject({ kind: "edited", text: file });
    }),
    { seed: 1, numRuns: 300 },
  );
});
