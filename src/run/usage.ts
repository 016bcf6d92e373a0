import { z } from "zod";

/** Tokens that a model counted. `cached` is part of `input`. `dollars` is an estimate, and missing if a price is unknown. */
export type Usage = z.infer<typeof usageSchema>;
export const usageSchema = z.object({
  input: z.number(),
  cached: z.number(),
  output: z.number(),
  dollars: z.number().optional(),
});

/** `discount` is how many tokens fewer the provider bills because of its cache. Writing to a cache can make it negative. */
export type BilledUsage = Usage & { discount?: number };

export const noUsage: Usage = { input: 0, cached: 0, output: 0 };

/** Over all the starts of the job with this key. */
export type JobUsage = Usage & { key: string; title: string };

/** `byJob` is in the order of their first starts, and may add up to less than the whole. */
export type RunUsage = Usage & { byJob?: JobUsage[] };

export function tokensOf({ input, output }: Usage): number {
  return input + output;
}

/** A sum has a price only if all of it has one: a part would pass for the whole. */
export function addUsage(a: Usage, b: Usage): Usage {
  const spent = [a, b].filter((each) => tokensOf(each) !== 0);
  const isPriced = spent.length > 0 && spent.every(({ dollars }) => dollars !== undefined);
  return {
    input: a.input + b.input,
    cached: a.cached + b.cached,
    output: a.output + b.output,
    ...(isPriced && { dollars: (a.dollars ?? 0) + (b.dollars ?? 0) }),
  };
}

export function subtractUsage(a: Usage, { input, cached, output, dollars }: Usage): Usage {
  return addUsage(a, { input: -input, cached: -cached, output: -output, dollars: dollars && -dollars });
}
