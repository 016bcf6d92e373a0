import { formatMoney } from "./money.js";

const WIDTH = 44;

export function renderReceipt(order) {
  const { lines, coupon, subtotal, discount, tax, shipping, total } = order;
  return [
    ...lines.map(({ quantity, name, amount }) => row(`${quantity} x ${name}`, amount)),
    "-".repeat(WIDTH),
    row("Subtotal", subtotal),
    ...(coupon ? [row(`${coupon.code} (${coupon.percent}% off)`, -discount)] : []),
    row("Tax", tax),
    row("Shipping", shipping),
    row("Total", total),
  ].join("\n");
}

function row(label, cents) {
  return label + formatMoney(cents).padStart(WIDTH - label.length);
}
