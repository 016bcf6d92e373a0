import { expect, test } from "vitest";
import { terminalText } from "../../src/render/terminal.ts";
import { codeBlock, list, quote, t } from "../../src/text/rich-text.ts";

test("words that GitHub would need escaped read as they were written", () => {
  const words = "Use <Banner> for a_b_c, *not* [this](x) & `a | b`.";
  expect(terminalText(list([quote(words)]))).toBe(`  - ${words}`);
});

test("folded output is shown whole, with its tags and fences as text", () => {
  const folded = { kind: "folded", title: t`Output`, blocks: [codeBlock("<b>1</b>\n```")] };
  expect(terminalText([folded])).toBe("Output\n\n    <b>1</b>\n    ```");
});
