/** Tokens that a model counted. `cached` is part of `input`. */
export type Usage = { input: number; cached: number; output: number };

/** `discount` is how many tokens fewer the provider bills because of its cache. Writing to a cache can make it negative. */
export type BilledUsage = Usage & { discount?: number };

export const noUsage: Usage = { input: 0, cached: 0, output: 0 };

/** Over all the starts of the job with this key. */
export type JobUsage = Usage & { key: string; title: string };

/** `byJob` is in the order of their first starts, and may add up to less than the whole. */
export type RunUsage = Usage & { byJob?: JobUsage[] };

export function addUsage(a: Usage, b: Usage): Usage {
  return { input: a.input + b.input, cached: a.cached + b.cached, output: a.output + b.output };
}
