import { parseEnv as asReleased } from "node:util";
import { parse } from "dotenv";
import fc from "fast-check";
import { expect, test } from "vitest";
import { withValues } from "../../../src/web/setup/env-file.ts";

test.each(["a#b", "a b", "it's", 'say "hi"', `'"`, "$HOME", "back\\nslash", "=", "one\ntwo\n", "ünï"])(
  "%j is read back as it was given",
  (value) => {
    expect({ ...parse(withValues("A=1", { KEY: value, LAST: "2" }, "drop")) }).toEqual({
      A: "1",
      KEY: value,
      LAST: "2",
    });
  },
);

test("any value that leaves one kind of quotation mark free can be written", () => {
  const values = fc.string({ unit: fc.constantFrom(..."an\\\n #=$'\""), minLength: 1 });
  const survives = (value: string) => parse(withValues("", { KEY: value }, "drop") ?? "").KEY === value;
  fc.assert(fc.property(values, survives), { seed: 1 });
});

test("a value that the format cannot hold is refused", () => {
  expect(withValues("", { KEY: "' ` \" #" }, "drop")).toBeNull();
});

test("comments, order and other variables stay, even one whose value looks like an entry", () => {
  const others = '# Mine\r\nPORT=1 # low\r\n\r\nNOTE="one\nKEY=two"\n';
  expect(
    withValues(`export KEY='old\nlines'\n${others}KEY=again\nGONE=1`, { KEY: "new", GONE: undefined }, "drop"),
  ).toBe(`${others}KEY=new\n`);
});

test.each(["A=1\n  # Indented\n", "A=1\nrubbish"])("a value can be added to %j", (text) => {
  expect(parse(withValues(text, { KEY: "new" }, "drop"))).toMatchObject({ A: "1", KEY: "new" });
});

test("a replaced value can stay as a comment, and one that is the same is left alone", () => {
  expect(withValues('SAME=1\nEMPTY=\nKEY="old\nlines"\n', { SAME: "1", EMPTY: "a", KEY: "new" }, "keep")).toBe(
    'SAME=1\n# KEY="old\n# lines"\nEMPTY=a\nKEY=new\n',
  );
});

test("what setup writes reads the same with Node's own parser, which the first release used", () => {
  const values = fc.string({ unit: fc.constantFrom(..."anr\\\n #=$'\":"), minLength: 1 });
  const agree = (value: string) => {
    const text = withValues("A=1\n", { KEY: value, LAST: "2" }, "drop") ?? "";
    expect(parse(text)).toEqual({ ...asReleased(text) });
  };
  fc.assert(fc.property(values, agree), { seed: 1, numRuns: 2_000 });
});
