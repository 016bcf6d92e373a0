import assert from "node:assert/strict";
import { test } from "node:test";
import { Cart } from "../src/cart.js";
import { OrderError } from "../src/errors.js";
import { priceOrder } from "../src/order.js";
import { renderReceipt } from "../src/receipt.js";

test("each line is taxed at its own rate", () => {
  const order = priceOrder(new Cart().add("sencha").add("strainer"), { country: "DE" });
  assert.deepEqual([order.subtotal, order.tax, order.shipping, order.total], [1740, 181, 490, 2411]);
});

test("shipping grows with each kilogram begun", () => {
  assert.equal(priceOrder(new Cart().add("teapot", 2), { country: "AT" }).shipping, 1290);
});

test("a large order ships free at home", () => {
  assert.equal(priceOrder(new Cart().add("teapot", 2), { country: "DE" }).shipping, 0);
});

test("an empty cart, an unknown coupon and an unknown country are refused", () => {
  assert.throws(() => priceOrder(new Cart(), { country: "DE" }), OrderError);
  assert.throws(() => priceOrder(new Cart().add("assam"), { country: "DE", coupon: "FREE" }), OrderError);
  assert.throws(() => priceOrder(new Cart().add("assam"), { country: "US" }), OrderError);
});

test("the receipt shows a coupon, which lowers the tax", () => {
  const order = priceOrder(new Cart().add("sencha", 2), { country: "DE", coupon: "welcome10" });
  assert.deepEqual(renderReceipt(order).split("\n"), [
    "2 x Sencha, 100 g                     €25.00",
    "--------------------------------------------",
    "Subtotal                              €25.00",
    "WELCOME10 (10% off)                   -€2.50",
    "Tax                                    €1.58",
    "Shipping                               €4.90",
    "Total                                 €28.98",
  ]);
});
