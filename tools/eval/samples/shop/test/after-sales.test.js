import assert from "node:assert/strict";
import { test } from "node:test";
import { lastDayToReturn, warrantyEnds } from "../src/after-sales.js";

test("goods can be returned for two weeks", () => {
  assert.equal(lastDayToReturn("2024-12-20"), "2025-01-03");
});

test("a warranty from a leap day ends in February", () => {
  assert.equal(warrantyEnds("2024-02-29"), "2026-02-28");
});
