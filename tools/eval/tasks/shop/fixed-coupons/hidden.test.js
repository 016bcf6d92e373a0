import assert from "node:assert/strict";
import { test } from "node:test";
import { Cart } from "../src/cart.js";
import { OrderError } from "../src/errors.js";
import { priceOrder } from "../src/order.js";
import { renderReceipt } from "../src/receipt.js";

const price = (cart, coupon) => priceOrder(cart, { country: "DE", coupon });

test("each line is taxed on what is left after its share", () => {
  const { lines, discount, tax, total } = price(new Cart().add("sencha").add("teapot"), "SORRY10");
  assert.deepEqual([lines[0].discount, lines[1].discount], [250, 750]);
  assert.deepEqual([discount, tax, total], [1000, 640, 5230]);
});

test("shares that do not divide evenly still make the whole discount", () => {
  const { lines, subtotal, discount } = price(new Cart().add("teapot").add("sencha", 3).add("sample", 25), "SPRING5");
  assert.equal(discount, 500);
  assert.equal(lines[0].discount + lines[1].discount + lines[2].discount, 500);
  for (const line of lines) {
    assert.ok(Number.isInteger(line.discount));
    assert.ok(Math.abs(line.discount - (500 * line.amount) / subtotal) < 1);
  }
});

test("the minimum is enough, and less is refused by name", () => {
  assert.equal(price(new Cart().add("sample", 20), "SPRING5").discount, 500);
  assert.throws(
    () => price(new Cart().add("assam", 3), "SPRING5"),
    (error) => error instanceof OrderError && error.message.includes("€30.00"),
  );
});

test("a coupon that is worth more than the goods leaves the shipping", () => {
  const { discount, tax, total } = price(new Cart().add("strainer").add("sample"), "SORRY10");
  assert.deepEqual([discount, tax, total], [640, 0, 490]);
});

test("the receipt has the face value and what was taken off", () => {
  assert.match(renderReceipt(price(new Cart().add("teapot"), "SPRING5")), /^SPRING5 \(€5\.00 off\) +-€5\.00$/m);
  assert.match(renderReceipt(price(new Cart().add("strainer"), "SORRY10")), /^SORRY10 \(€10\.00 off\) +-€4\.90$/m);
});
