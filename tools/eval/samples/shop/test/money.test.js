import assert from "node:assert/strict";
import { test } from "node:test";
import { allocate, formatMoney, percentOf } from "../src/money.js";

test("amounts are shown in euros", () => {
  assert.deepEqual([5, 123450, -500].map(formatMoney), ["€0.05", "€1,234.50", "-€5.00"]);
});

test("half a cent rounds up", () => {
  assert.equal(percentOf(1250, 7), 88);
});

test("allocating loses no cent", () => {
  assert.deepEqual(allocate(100, [1, 1, 1]), [34, 33, 33]);
  assert.deepEqual(allocate(10, [1, 2]), [3, 7]);
});
