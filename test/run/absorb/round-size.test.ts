import { expect, test } from "vitest";
import { roundSize } from "../../../src/run/absorb/feedback.ts";

const feedback = (count: number, characters: number, thread = null) =>
  Array.from({ length: count }, () => ({ text: "x".repeat(characters), thread }));

test.each([
  ["a review of 150 long comments", feedback(150, 1_500), 150],
  ["301 comments", feedback(301, 10), 300],
  ["comments whose threads are long", feedback(4, 10, { earlier: [{ text: "x".repeat(120_000) }] }), 2],
  ["a comment that is too long by itself", feedback(2, 400_000), 1],
])("a round takes as much as fits of %s", (_, waiting, size) => {
  expect(roundSize(waiting)).toBe(size);
});
