export type Bound = { atMost: number } | { atLeast: number };

/** One measurement, beside what it is compared with. */
export type Figure = {
  what: string;
  unit: string;
  value: number;
  /** Measured in the same run, in the same unit. */
  baseline?: { what: string; value: number };
  /** On the value itself. */
  limit?: Bound;
  /** On the value divided by the baseline. */
  ratioLimit?: Bound;
};

/** `met` is null for a figure that has no target. */
export type Judged = Figure & { ratio: number | null; met: boolean | null };

export function judge(figure: Figure): Judged {
  const { value, baseline, limit, ratioLimit } = figure;
  const ratio = baseline ? value / baseline.value : null;
  const verdicts = [...(limit ? [holds(limit, value)] : []), ...(ratioLimit ? [holds(ratioLimit, ratio)] : [])];
  return { ...figure, ratio, met: verdicts.length > 0 ? verdicts.every(Boolean) : null };
}

function holds(bound: Bound, value: number) {
  return "atMost" in bound ? value <= bound.atMost : value >= bound.atLeast;
}

export function percentile(values: number[], share: number) {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
}

export const median = (values: number[]) => percentile(values, 0.5);
