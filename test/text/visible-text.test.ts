import { expect, test } from "vitest";
import { imagesIn, visibleText } from "../../src/text/visible-text.ts";

test.each([
  ["a comment in a sentence", "a <!-- b --> c", "a  c"],
  ["a comment of several paragraphs", "a\r\n<!-- b\r\n\r\nc -->\r\nd", "a\r\n\r\nd"],
  ["two comments and not the text between", "<!-- a --> b <!-- c > d -->", " b "],
  ["a comment that is never closed", "a\n\n<!-- b\n\nc", "a\n\n"],
  ["all after a comment that a block of HTML leaves open", "<div><!-- a\n\nb `-->` c", "<div>"],
  ["a comment in a quote", "> a\n> <!-- b\n> c -->", "> a\n> "],
  ["an empty comment and not what follows", "<!--> a", " a"],
  ["what browsers take for a comment", "a <?b c?> <!D e>", "a  "],
  ["a comment after a byte-order mark", "\uFEFFa<!-- b -->c", "ac"],
  ["a link definition that nothing uses", "a\n\n[//]: # (b)", "a\n\n"],
  ["a link definition that an earlier one overrides", "[a]\n\n[a]: b\n[a]: c", "[a]\n\n[a]: b\n"],
  ["zero-width and direction characters", "a\u200B\u200D\u2060\u202E\u2066\u00AD\u001Bb", "ab"],
  ["tag characters", "a\u{E0068}\u{E0069} 🏴\u{E0068}\u{E0069}\u{E007F}", "a 🏴"],
  ["a run of variation selectors", "❤\uFE0F\uFE01\uFE0F\u{E0100}", "❤\uFE0F"],
  ["markers that nest absurdly deep", `${"- ".repeat(30000)}a<!-- b -->`, `${"- ".repeat(64)}a`],
  ["invisible characters in code", "`a\u202Eb`", "`ab`"],
])("drops %s", (_, markdown, expected) => {
  expect(visibleText(markdown)).toBe(expected);
});

test.each([
  ["a comment in a code span", "`<!-- a -->`"],
  ["a comment in a code block", "```html\n<!-- a -->\n```\n\n    <!-- b"],
  ["an escaped comment", "\\<!-- a -->"],
  ["an open comment in a sentence, which GitHub shows", "a <!-- b"],
  ["spacing, line endings and HTML", "*  a\t\r\n\r\n<details>\u00A0b</details>  \n"],
  ["emoji", "👩🏽‍💻 ❤️‍🔥 1️⃣ 🏴\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}"],
  ["Persian, Hindi and Japanese spelling", "می\u200Cخواهم क्\u200Dष 葛\u{E0100}"],
])("keeps %s", (_, markdown) => {
  expect(visibleText(markdown)).toBe(markdown);
});

test.each([
  ["![login page](a.png) ![](b.png)", ["login page", "b.png"]],
  ["![][shot]\n\n[shot]: c.png", ["c.png"]],
  [`<img width=9 alt="a > b" src="d.png">\n<IMG data-alt="x" alt='' src=e.png />`, ["a > b", "e.png"]],
  ["`![a](b)` <!-- <img src=c> --> [d](e.png)", []],
])("finds the images in %j", (markdown, expected) => {
  expect(imagesIn(markdown).map(({ name }) => name)).toEqual(expected);
});
