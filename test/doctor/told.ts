import type { Finding } from "../../src/doctor/finding.ts";

/** Findings as lines, for patterns to match. */
export function told(findings: Finding | (Finding | false)[]): string {
  return [findings]
    .flat()
    .filter(Boolean)
    .map(({ status, message, fix }) => `${status}: ${message}${fix ? ` Fix: ${fix}` : ""}`)
    .join("\n");
}
