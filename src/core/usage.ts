/** Tokens that a model counted. `cached` is part of `input`. */
export type Usage = { input: number; cached: number; output: number };

export const noUsage: Usage = { input: 0, cached: 0, output: 0 };
