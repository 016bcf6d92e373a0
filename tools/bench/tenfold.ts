import type { Figure } from "./figure.ts";

/** `growth` is how many times as much the job itself needs at ten times the size: 10 if it must touch it all, or 1. */
export type Cost = { what: string; unit: string; value: number; growth: 1 | 10 };

/** What may come on top of that growth, as noise and as the garbage that a longer job leaves uncollected. */
const MARGIN = 1.5;

/** Measures at a tenth of `size` and then at `size`, and holds each cost to its growth. */
export async function tenfold(size: number, of: string, measure: (size: number) => Promise<Cost[]>) {
  const named = (count: number) => `${count.toLocaleString("en")} ${of}`;
  const small = await measure(size / 10);
  return (await measure(size)).map(
    ({ what, unit, value, growth }, index): Figure => ({
      what: `${named(size)}: ${what}`,
      unit,
      value,
      baseline: { what: named(size / 10), value: small[index].value },
      ratioLimit: { atMost: growth === 1 ? MARGIN : growth },
    }),
  );
}
