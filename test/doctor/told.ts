import type { DoctorFinding } from "../../src/doctor/finding.ts";

/** Findings as lines, for patterns to match. */
export function told(findings: DoctorFinding | (DoctorFinding | false)[]): string {
  return [findings]
    .flat()
    .filter(Boolean)
    .map(({ status, message, fix }) => `${status}: ${message}${fix ? ` Fix: ${fix}` : ""}`)
    .join("\n");
}
