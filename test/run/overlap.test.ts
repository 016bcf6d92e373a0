import { expect, test } from "vitest";
import { indexOfPlans, overlap } from "../../src/run/overlap.ts";

test.each([
  [["src/a.js", "src/b.js"], ["src/b.js"], true],
  [["src/*.js"], ["src/b.js"], true],
  [["src/a.js"], ["src/b.js", "test/*.js"], false],
  [[], ["src/b.js"], false],
])("whether %j and %j overlap is %j, either way round", (some, others, expected) => {
  expect([overlap(some, others), overlap(others, some)]).toEqual([expected, expected]);
});

test("the index finds the plans that overlap, through globs on either side", () => {
  const plans = [["a.js"], ["b.js", "a.js"], ["src/*.js"], ["src/c.js"]].map((paths, pull) => ({
    issue: pull,
    pull,
    paths,
  }));
  const find = (...paths) => indexOfPlans(plans)(paths).map(({ pull }) => pull);
  expect([find("a.js"), find("src/d.js"), find("src/**"), find("z.js")]).toEqual([[0, 1], [2], [2, 3], []]);
});
