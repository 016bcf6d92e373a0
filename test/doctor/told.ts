import type { Diagnosis } from "../../src/doctor/check.ts";

/** Findings as lines, for patterns to match. */
export function told(findings: Diagnosis | (Diagnosis | false)[]): string {
  return [findings]
    .flat()
    .filter(Boolean)
    .map(({ status, message, fix }) => `${status}: ${message}${fix ? ` Fix: ${fix}` : ""}`)
    .join("\n");
}
