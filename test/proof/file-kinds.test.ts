import { expect, test } from "vitest";
import { isTestFile } from "../../src/proof/file-kinds.ts";

test.each([
  "src/a.test.tsx",
  "src/a.spec.mjs",
  "test.js",
  "src/__tests__/a.js",
  "test/helpers.ts",
  "spec/a.js",
  "app/test_a.py",
  "app/tests.py",
  "pkg/a_test.go",
  "pkg/testdata/a.txt",
  "crates/a/tests/cli.rs",
  "src/parser/tests.rs",
  "api/src/test/java/Fixtures.java",
  "src/integrationTest/java/Api.java",
  "LimiterTest.java",
])("%s belongs to the tests", (path) => {
  expect(isTestFile(path)).toBe(true);
});

test.each([
  "src/latest.ts",
  "src/contest/a.py",
  "src/test-files.ts",
  "docs/testing.md",
  "test/README.md",
  "spec/openapi.yml",
  "app/fixtures/countries.json",
  "src/main/java/AbTest.java",
  "Testimony.java",
])("%s does not", (path) => {
  expect(isTestFile(path)).toBe(false);
});
