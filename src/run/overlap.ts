import { isGlob, matcherFor } from "../plan/planned-files.ts";

/** Either side may hold globs. */
export function overlap(some: string[], others: string[]): boolean {
  const reaches = (from: string[], to: string[]): boolean =>
    from.some((path) => to.some(matcherFor({ action: "edit", path })));
  return reaches(some, others) || reaches(others, some);
}

export type OpenPlan = { issue: number; pull: number; paths: string[] };

/** Finds the plans that overlap some paths. Only globs, on either side, make it look at more than the plans that it finds. */
export function indexOfPlans(plans: OpenPlan[]): (paths: string[]) => OpenPlan[] {
  const byPath = new Map<string, OpenPlan[]>();
  for (const plan of plans) for (const path of plan.paths) byPath.set(path, [...(byPath.get(path) ?? []), plan]);
  const withGlobs = plans.filter(({ paths }) => paths.some(isGlob));
  return (paths) => {
    const likely = paths.some(isGlob) ? plans : [...withGlobs, ...paths.flatMap((path) => byPath.get(path) ?? [])];
    return [...new Set(likely)].filter((plan) => overlap(paths, plan.paths)).sort((a, b) => a.pull - b.pull);
  };
}
