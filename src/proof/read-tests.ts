import { blocksAt } from "./blocks.ts";
import { blankNonCode, languageOf } from "./languages.ts";
import { isTestFile } from "./test-files.ts";

/** Something that turns tests off, such as `it.skip`. `test` is the name of the nearest test that it affects. */
export type Marker = { text: string; line: number; test: string };

/** A test whose name is computed has the name "". */
export type Tests = { names: string[]; markers: Marker[]; assertions: number };

/** What a file's source says about its tests, by patterns: nothing is parsed or run. */
export function readTests(path: string, source: string | null): Tests {
  const language = languageOf(path);
  if (source === null || language === null || !(isTestFile(path) || path.endsWith(".rs"))) {
    return { names: [], markers: [], assertions: 0 };
  }
  const code = blankNonCode(source, language);
  const tests = [...code.matchAll(language.test)].map((found) => ({
    start: found.index,
    end: found.index + found[0].length,
    name: source.slice(...(found.indices?.groups?.name ?? [0, 0])).replace(/^["'`]|["'`]$/g, ""),
  }));
  const next = (offset: number): string => tests.find(({ end }) => end > offset)?.name ?? "";
  const previous = (offset: number): string => tests.findLast(({ start }) => start <= offset)?.name ?? "";
  const find = (text: string, pattern: RegExp | undefined, testAt: (offset: number) => string): Marker[] =>
    [...(pattern ? text.matchAll(pattern) : [])].map((found) => ({
      text: found[0].replace(/\s+/g, " ").replace(/:$/, "").trim(),
      line: source.slice(0, found.index).split("\n").length,
      test: testAt(found.index),
    }));
  const testCode = isTestFile(path) ? code : inlineTestCode(path, code);
  return {
    names: tests.map(({ name }) => name),
    markers: [
      ...find(code, language.markerBefore, next),
      ...find(code, language.markerInside, previous),
      ...find(source, language.directives, () => ""),
    ],
    assertions: testCode.match(language.assertion)?.length ?? 0,
  };
}

/** The `#[cfg(test)]` and `#[test]` items of a Rust source file; empty for other languages. */
export function inlineTestCode(path: string, source: string): string {
  const language = languageOf(path);
  if (language === null || !path.endsWith(".rs")) return "";
  return blocksAt(blankNonCode(source, language), /#\[(?:cfg\(test\)|(?:\w+::)*test)\]/g)
    .map(({ start, text }) => source.slice(start, start + text.length))
    .join("");
}
