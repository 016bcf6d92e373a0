import { OrderError } from "./errors.js";
import { percentOf } from "./money.js";

const coupons = new Map([
  ["WELCOME10", { percent: 10 }],
  ["STAFF25", { percent: 25 }],
]);

export function findCoupon(code) {
  const normal = code.trim().toUpperCase();
  const coupon = coupons.get(normal);
  if (!coupon) throw new OrderError(`There is no coupon ${normal}.`);
  return { code: normal, ...coupon };
}

/** The discount on each of the lines' amounts. */
export function discountsFor(coupon, amounts) {
  return amounts.map((amount) => percentOf(amount, coupon.percent));
}
