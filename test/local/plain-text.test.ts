import { expect, test } from "vitest";
import { plainText } from "../../src/local/plain-text.ts";
import { bullets, folded, line } from "../../src/render/markdown.ts";
import { fenced } from "../../src/text/escape.ts";

test("words that were escaped for GitHub read as they were written", () => {
  const words = "Use <Banner> for a_b_c, *not* [this](x) & `a | b`.";
  expect(plainText([bullets([line(words)])])).toBe(`  - ${words}`);
});

test("folded output is shown whole, with its tags and fences as text", () => {
  expect(plainText([null, folded("Output", fenced("<b>1</b>\n```"))])).toBe("Output\n\n    <b>1</b>\n    ```");
});
