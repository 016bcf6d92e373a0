import { expect, test } from "vitest";
import { openDraft } from "../../../src/jobs/plan/draft.ts";

test.each([
  ["a byte-order mark and CRLF", "\uFEFFa\r\nb\r\n", "a\nnew\nb\n", "\uFEFFa\r\nnew\r\nb\r\n"],
  ["trailing spaces", "a  \nb\t\n", "a\nb\nc\n", "a  \nb\t\nc\n"],
  ["mixed endings on equal lines", "a\r\n\r\nb\n\nc\n", "a\n\nb\n\nd\n", "a\r\n\r\nb\n\nd\r\n"],
  ["a line that a new one repeats", "a\nb\nx \n", "x\na\nb\nx\n", "x\na\nb\nx \n"],
  ["a last line with no ending", "a\r\nb", "c\nb\n", "c\r\nb"],
  ["a last line that is last no longer", "a\r\nb", "a\nb\nc\n", "a\r\nb\r\nc\r\n"],
])("a plan that is written whole keeps %s", async (_, original, written, expected) => {
  const draft = openDraft(null, "plan.md", original);
  await draft.files.write("plan.md", written);
  expect(draft.text()).toBe(expected);
});
