import fc from "fast-check";
import { expect, test } from "vitest";
import { edited, example, meaningOf } from "./example.ts";

type Respell = (text: string) => string;

const LABEL = /^( *- )([A-Z]\w*(?: on)?):/gm;
const FIELD = /^( *- )(?!Rejected)([A-Z]\w*(?: on)?):/gm;

// A file gets at most one habit from each group, and the groups are applied in this order.
// biome-ignore format: one habit a line
const habits: Record<string, Respell>[] = [
  {
    "estimates with a tilde": (text) => text.replace(/(\d+) lines/g, "~$1"),
    "estimates in words": (text) => text.replace(/(\d+) lines/g, "about $1 changed lines."),
  },
  {
    "paths from the current directory": (text) => text.replace(/(Create: |Edit: |Delete: |- )`/g, "$1`./"),
    "padded code spans": (text) => text.replace(/(Verify|Create): `(.*)`/g, "$1: `` $2 ``"),
    "full stops after code spans": (text) => text.replace(/`$/gm, "`."),
  },
  {
    "no dependencies, said so": (text) => text.replace("- Setup", "- Depends on: none\n- Setup"),
    "dependencies in code spans": (text) => text.replace("Depends on: T1", "Depends on: `t1`"),
    "padded ids": (text) => text.replace(/### T/g, "### T0"),
    "tasks spelled out": (text) => text.replace(/### T(\d):/g, "### Task $1 –"),
  },
  {
    "stars for italics": (text) => text.replace("_forty_", "*forty*"),
    "one line for a paragraph": (text) => text.replace("need it.\n", "need it. "),
  },
  {
    "lower case": (text) => text.replace(FIELD, (field) => field.toLowerCase()).replace(/^## .*|^### T/gm, (name) => name.toLowerCase()),
    "upper case": (text) => text.replace(FIELD, (field) => field.toUpperCase()).replace(/^## .*/gm, (name) => name.toUpperCase()),
    "bold keys": (text) => text.replace(LABEL, "$1**$2**:"),
    "bold keys and colons": (text) => text.replace(LABEL, "$1**$2:**"),
    "italic keys": (text) => text.replace(LABEL, "$1_$2:_"),
    "a space before the colon": (text) => text.replace(FIELD, "$1$2 :"),
    "no space after the colon": (text) => text.replace(/(Verify|Default|Estimate): /g, "$1:"),
    "checkboxes": (text) => text.replace(/- (Verify|Manual)/g, "- [x] $1"),
  },
  {
    "closed headings": (text) => text.replace(/^(#+) .*/gm, "$& $1"),
    "bold headings": (text) => text.replace(/^(#+) (.*)/gm, "$1 **$2**"),
    "sections with colons": (text) => text.replace(/^## .*/gm, "$&:"),
    "numbered sections": (text) => text.replace(/^## /gm, "## 1. "),
    "underlined headings": (text) => text.replace(/^# (.*)/, "$1\n===").replace(/^## (.*)/gm, "$1\n---"),
    "rules between sections": (text) => text.replace(/^##+ /gm, "---\n\n$&"),
    "no blank line before a heading": (text) => text.replace(/\n\n#/g, "\n#"),
  },
  {
    "wrapped lines": (text) => text.replace(/^( *- .{25,}?) (?=[a-z])/gm, "$1\n    "),
    "wrapped lines with no indent": (text) => text.replace(/^( *- .{25,}?) (?=[a-z])/gm, "$1\n"),
    "doubled spaces": (text) => text.replace(/ (the|a|of) /g, "  $1  "),
    "no-break spaces": (text) => text.replace(/ (the|a|of) /g, "\u00A0$1 ").replace(/^(#+) /gm, "$1\u00A0"),
  },
  {
    "loose lists": (text) => text.replace(/^ *- /gm, "\n$&"),
    "nesting by four spaces": (text) => text.replace(/^ {2}- /gm, "    - "),
    "nesting by a tab": (text) => text.replace(/^ {2}- /gm, "\t- "),
    "nesting by one space": (text) => text.replace(/^ {2}- /gm, " - "),
    "no nesting": (text) => text.replace(/^ {2}- /gm, "- "),
  },
  {
    "stars": (text) => text.replace(/^([ \t]*)- /gm, "$1* "),
    "mixed bullets": (text) => text.replace(/^([ \t]*)- /gm, (_, indent, at) => `${indent}${"-*+"[at % 3]} `),
    "numbers": (text) => text.replace(/^- /gm, "1. "),
    "pasted bullets": (text) => text.replace(/^([ \t]*)- /gm, "$1•\u00A0"),
  },
  {
    "trailing spaces": (text) => text.replaceAll("\n", "  \n"),
    "no last newline": (text) => text.trimEnd(),
    "blank lines around": (text) => `\n\n${text}\n\n`,
  },
  {
    "CRLF": (text) => text.replaceAll("\n", "\r\n"),
    "CR": (text) => text.replaceAll("\n", "\r"),
    "CRLF converted twice": (text) => text.replaceAll("\n", "\r\r\n"),
  },
  { "a byte-order mark": (text) => `\uFEFF${text}` },
];

const meaning = meaningOf(example);

test.each(habits.flatMap(Object.entries))("%s: reads the same", (_, respell) => {
  expect(respell(example)).not.toBe(example);
  expect(meaningOf(respell(example))).toEqual(meaning);
});

test("no mix of habits changes the plan", () => {
  const mixes = fc.tuple(...habits.map((group) => fc.constantFrom("", ...Object.keys(group))));
  fc.assert(
    fc.property(mixes, (names) => {
      const text = names.reduce((text, name, group) => habits[group]?.[name]?.(text) ?? text, example);
      expect(meaningOf(text)).toEqual(meaning);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("composed and decomposed accents in prose are the same", () => {
  expect(meaningOf(edited("Quote", "Cafe\u0301"))).toEqual(meaningOf(edited("Quote", "Café")));
});
