import fc from "fast-check";
import { expect, test } from "vitest";
import { covers } from "../../src/plan/planned-files.ts";

test.each([
  ["src/a.ts", "src/a.tsx", false],
  ["src", "src/a.ts", false],
  ["src/*.ts", "src/a.ts", true],
  ["src/*.ts", "src/deep/a.ts", false],
  ["**/*.yml", ".github/.hidden.yml", true],
  ["src/a.{ts,css}", "src/a.css", true],
  ["app/[id]/page.tsx", "app/[id]/page.tsx", true],
  ["app/[id]/page.tsx", "app/i/page.tsx", false],
  ["app/(shop)/[...slug]/*.tsx", "app/(shop)/[...slug]/page.tsx", true],
  ["app/(shop)/*.tsx", "app/shop/page.tsx", false],
  ["routes/$id/+page.*", "routes/$id/+page.ts", true],
  ["!src/*.ts", "secrets.env", false],
])("editing %s covers %s: %s", (planned, path, expected) => {
  expect(covers({ action: "edit", path: planned }, path)).toBe(expected);
});

test("only Edit is a glob", () => {
  expect(covers({ action: "delete", path: "src/*.ts" }, "src/a.ts")).toBe(false);
});

test("any path covers itself", () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'a/.*?{},[]()!+@|^$"-') }), (path) =>
      covers({ action: "edit", path }, path),
    ),
    { seed: 1, numRuns: 1000 },
  );
});
