import { OrderError } from "./errors.js";

const products = new Map([
  ["sencha", { name: "Sencha, 100 g", price: 1250, grams: 120, taxPercent: 7 }],
  ["assam", { name: "Assam, 250 g", price: 999, grams: 280, taxPercent: 7 }],
  ["sample", { name: "Tasting sample", price: 150, grams: 15, taxPercent: 7 }],
  ["strainer", { name: "Strainer", price: 490, grams: 60, taxPercent: 19 }],
  ["teapot", { name: "Cast-iron teapot", price: 3750, grams: 1400, taxPercent: 19 }],
  ["samovar", { name: "Samovar", price: 104900, grams: 6500, taxPercent: 19 }],
]);

export function findProduct(sku) {
  const product = products.get(sku);
  if (!product) throw new OrderError(`We do not sell "${sku}".`);
  return product;
}
