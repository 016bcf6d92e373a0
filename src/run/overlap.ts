import { covers } from "../plan/planned-files.ts";
import type { IssueRecord } from "./run.ts";

/** The paths that the repository's other plans are warned of. */
export function plannedPaths({ run }: IssueRecord): string[] {
  return run && !run.intent.ending && run.intent.pull !== null ? run.intent.observed.plannedPaths : [];
}

/** Either side may hold globs. */
export function overlap(some: string[], others: string[]): boolean {
  const reaches = (from: string[], to: string[]): boolean =>
    from.some((path) => to.some((other) => covers({ action: "edit", path }, other)));
  return reaches(some, others) || reaches(others, some);
}
