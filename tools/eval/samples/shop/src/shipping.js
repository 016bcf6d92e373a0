import { OrderError } from "./errors.js";

const HOME = "DE";
const FREE_FROM = 5000;

const rates = new Map([
  ["DE", { base: 490, perExtraKilo: 100 }],
  ["AT", { base: 890, perExtraKilo: 200 }],
  ["FR", { base: 990, perExtraKilo: 250 }],
]);

/** `goods` is what the goods cost after discounts and before tax. The base rate covers the first kilogram. */
export function shippingCost({ country, grams, goods }) {
  const rate = rates.get(country);
  if (!rate) throw new OrderError(`We do not ship to ${country}.`);
  if (country === HOME && goods > FREE_FROM) return 0;
  return rate.base + rate.perExtraKilo * Math.max(0, Math.ceil(grams / 1000) - 1);
}
