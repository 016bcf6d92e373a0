import { findProduct } from "./catalog.js";
import { OrderError } from "./errors.js";

export class Cart {
  #quantities = new Map();

  add(sku, quantity = 1) {
    findProduct(sku);
    if (!Number.isInteger(quantity) || quantity < 1) throw new OrderError("A quantity is a whole number above 0.");
    this.#quantities.set(sku, (this.#quantities.get(sku) ?? 0) + quantity);
    return this;
  }

  remove(sku) {
    this.#quantities.delete(sku);
    return this;
  }

  get items() {
    return [...this.#quantities].map(([sku, quantity]) => ({ sku, quantity, ...findProduct(sku) }));
  }
}
