/** `failed` stops the flow, and `warning` weakens it. A `skipped` check says why it could not be made. */
export type DoctorFinding =
  { status: "ok" | "skipped"; message: string } | { status: "warning" | "failed"; message: string; fix: string };

/** False where the condition of a finding does not hold. */
export type MaybeFinding = DoctorFinding | false;

export const ok = (message: string): DoctorFinding => ({ status: "ok", message });

export const skipped = (message: string): DoctorFinding => ({ status: "skipped", message });

export const warning = (message: string, fix: string): DoctorFinding => ({ status: "warning", message, fix });

export const failed = (message: string, fix: string): DoctorFinding => ({ status: "failed", message, fix });

/** The findings whose conditions held, or if there are none, that all is well. */
export function orOk(candidates: MaybeFinding[], allIsWell: string): DoctorFinding[] {
  const findings = candidates.filter((finding) => finding !== false);
  return findings.length > 0 ? findings : [ok(allIsWell)];
}

export function failing(fix: string): (error: unknown) => DoctorFinding[] {
  return (error) => [failed(error instanceof Error ? error.message : String(error), fix)];
}
