import { expect, test } from "vitest";
import { overlap } from "../../src/run/run.ts";

test.each([
  [["src/a.js", "src/b.js"], ["src/b.js"], true],
  [["src/*.js"], ["src/b.js"], true],
  [["src/a.js"], ["src/b.js", "test/*.js"], false],
  [[], ["src/b.js"], false],
])("whether %j and %j overlap is %j, either way round", (some, others, expected) => {
  expect([overlap(some, others), overlap(others, some)]).toEqual([expected, expected]);
});
