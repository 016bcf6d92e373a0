import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, test } from "vitest";
import { splitCodeSpans } from "../../src/plan/markdown/inline.ts";
import { parsePlan, parsePlanBytes } from "../../src/plan/parse-plan.ts";
import type { ParsedPlan } from "../../src/plan/plan.ts";
import { edited, example, extraTask, repository } from "./example.ts";

function expectWellFormed({ plan, problems }: ParsedPlan): void {
  const lines = problems.map((problem) => problem.line);
  expect(plan === null).toBe(problems.some((problem) => problem.severity === "error"));
  expect(lines).toEqual(lines.toSorted((a, b) => a - b));
  expect(lines.filter((line) => !Number.isInteger(line) || line < 1)).toEqual([]);
}

test("any bytes give a plan or an error", () => {
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 200 }), (bytes) => expectWellFormed(parsePlanBytes(bytes))),
    { seed: 1, numRuns: 300 },
  );
});

test("any damage to a plan gives a plan or an error", () => {
  const syntax = fc.constantFrom(
    ..."`*_\\#->[]{}(),:|&;$\"'\n\r\t\0",
    "```",
    "<!--",
    "\n- ",
    "\n### T1:",
    "\n## ",
    "\uD800",
  );
  const insertion = fc.oneof(syntax, fc.string({ unit: "binary", maxLength: 4 }));
  const splices = fc.array(fc.tuple(fc.nat(example.length), fc.nat(12), insertion), { minLength: 1, maxLength: 12 });
  fc.assert(
    fc.property(splices, (all) => {
      const text = all.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), example);
      expectWellFormed(parsePlan(text, repository));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("code spans are those that the CommonMark parser finds", () => {
  const texts = fc.string({ unit: fc.constantFrom("`", "``", "\\", "a", "*"), maxLength: 16, size: "max" });
  fc.assert(
    fc.property(texts, (tail) => {
      const text = `a${tail}`;
      const codesIn = (node): string[] =>
        node.type === "inlineCode" ? [node.value] : (node.children ?? []).flatMap(codesIn);
      const found = splitCodeSpans(text).flatMap((span) => (span.kind === "code" ? [span.code] : []));
      expect(found).toEqual(codesIn(fromMarkdown(text)));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

const flood = (unit: string) => unit.repeat(60_000 / unit.length);
const inProse = (text: string) => edited("Quote cells", text);

test.each([
  ["quotes", inProse(flood(">"))],
  ["bullets on one line", inProse(flood("- "))],
  [
    "a staircase of bullets",
    inProse(Array.from({ length: 340 }, (_, depth) => `${"\t".repeat(depth)}- - a`).join("\n")),
  ],
  ["brackets", inProse(`${"[".repeat(30_000)}${"]".repeat(30_000)}`)],
  ["emphasis", inProse(`${"*a ".repeat(10_000)}${" a*".repeat(10_000)}`)],
  ["unmatched backticks", inProse(flood("\\``a"))],
  ["lazy lines", inProse(`- - - - a\n${flood("a\n")}`)],
  ["subshells", edited("npm test", flood("("))],
  ["substitutions", edited("npm test", flood("$("))],
  ["alternatives", edited("npm test", flood("a||"))],
  ["wildcards", edited("docs/**/*.md", `${"*a".repeat(40)}b`, edited("src/csv.ts", "a".repeat(200)))],
  [
    "tasks",
    edited("## Verification", `${Array.from({ length: 700 }, (_, id) => extraTask(id)).join("")}## Verification`),
  ],
])("a flood of %s within the size limit is read or refused", (_, text) => {
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(65_536);
  expectWellFormed(parsePlan(text, repository));
});
