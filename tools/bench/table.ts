import type { Bound, Judged } from "./figure.ts";

// Markdown, as docs/performance.md holds it.

export const tableHead = "| Row | What | Measured | Baseline | Ratio | Target | Met |\n|---|---|---|---|---|---|---|";

export function tableLine(row: string, { what, unit, value, baseline, ratio, limit, ratioLimit, met }: Judged) {
  const targets = [ratioLimit && describe(ratioLimit, "×"), limit && describe(limit, unit)];
  const cells = [
    `\`${row}\``,
    what,
    amount(value, unit),
    baseline ? `${amount(baseline.value, unit)} (${baseline.what})` : "",
    ratio === null ? "" : amount(ratio, "×"),
    targets.filter(Boolean).join(", "),
    met === null ? "" : met ? "yes" : "**no**",
  ];
  return `| ${cells.join(" | ")} |`;
}

function describe(bound: Bound, unit: string) {
  return "atMost" in bound ? `≤ ${amount(bound.atMost, unit)}` : `≥ ${amount(bound.atLeast, unit)}`;
}

function amount(value: number, unit: string) {
  const digits = value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
  return `${value.toLocaleString("en", digits)} ${unit}`.trim();
}
