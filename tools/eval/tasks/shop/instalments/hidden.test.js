import assert from "node:assert/strict";
import { test } from "node:test";
import { Cart } from "../src/cart.js";
import { OrderError } from "../src/errors.js";
import { planInstalments } from "../src/instalments.js";
import { priceOrder } from "../src/order.js";

const samovars = (quantity) => priceOrder(new Cart().add("samovar", quantity), { country: "DE" });
const each = (field, instalments) => instalments.map((instalment) => instalment[field]);

test("spare cents go to the first instalments", () => {
  assert.deepEqual(each("amount", planInstalments(samovars(1), 3, "2025-03-15")), [41611, 41610, 41610]);
  assert.deepEqual(each("amount", planInstalments(samovars(1), 4, "2025-03-15")), [31208, 31208, 31208, 31207]);
});

test("a short month does not move the later dates", () => {
  const dates = each("due", planInstalments(samovars(1), 5, "2023-12-31"));
  assert.deepEqual(dates, ["2023-12-31", "2024-01-31", "2024-02-29", "2024-03-31", "2024-04-30"]);
});

test("labels write amounts as receipts do", () => {
  const labels = each("label", planInstalments(samovars(2), 2, "2025-03-15"));
  assert.deepEqual(labels, ["1 of 2: €1,248.31", "2 of 2: €1,248.31"]);
});

test("only 2 to 12 instalments are offered", () => {
  assert.equal(planInstalments(samovars(1), 12, "2025-03-15").length, 12);
  for (const count of [0, 1, 13, 2.5, Number.NaN]) {
    assert.throws(() => planInstalments(samovars(1), count, "2025-03-15"), OrderError);
  }
});
