import { discountsFor, findCoupon } from "./coupons.js";
import { OrderError } from "./errors.js";
import { percentOf, sum } from "./money.js";
import { shippingCost } from "./shipping.js";

export function priceOrder(cart, { country, coupon: code }) {
  const { items } = cart;
  if (items.length === 0) throw new OrderError("The cart is empty.");

  const coupon = code ? findCoupon(code) : null;
  const amounts = items.map(({ price, quantity }) => price * quantity);
  const discounts = coupon ? discountsFor(coupon, amounts) : amounts.map(() => 0);
  const lines = items.map(({ sku, name, quantity, taxPercent }, index) => ({
    sku,
    name,
    quantity,
    amount: amounts[index],
    discount: discounts[index],
    tax: percentOf(amounts[index] - discounts[index], taxPercent),
  }));

  const subtotal = sum(amounts);
  const discount = sum(discounts);
  const tax = sum(lines.map((line) => line.tax));
  const grams = sum(items.map((item) => item.grams * item.quantity));
  const shipping = shippingCost({ country, grams, goods: subtotal - discount });
  return { lines, coupon, subtotal, discount, tax, shipping, total: subtotal - discount + tax + shipping };
}
