import assert from "node:assert/strict";
import { test } from "node:test";
import { Cart } from "../src/cart.js";
import { priceOrder } from "../src/order.js";

test("exactly €50.00 ships free in Germany", () => {
  assert.equal(priceOrder(new Cart().add("sencha", 4), { country: "DE" }).shipping, 0);
  assert.equal(priceOrder(new Cart().add("sencha").add("teapot"), { country: "DE" }).shipping, 0);
});

test("a little less is charged", () => {
  assert.equal(priceOrder(new Cart().add("assam", 5), { country: "DE" }).shipping, 590);
});

test("€50.00 is charged abroad, or when a coupon lowers it", () => {
  const cart = new Cart().add("sencha", 4);
  assert.equal(priceOrder(cart, { country: "AT" }).shipping, 890);
  assert.equal(priceOrder(cart, { country: "DE", coupon: "WELCOME10" }).shipping, 490);
});
