/** `failed` stops the flow, and `warning` weakens it. A `skipped` check says why it could not be made. */
export type Finding =
  { status: "ok" | "skipped"; message: string } | { status: "warning" | "failed"; message: string; fix: string };

export const ok = (message: string): Finding => ({ status: "ok", message });

export const skipped = (message: string): Finding => ({ status: "skipped", message });

export const warning = (message: string, fix: string): Finding => ({ status: "warning", message, fix });

export const failed = (message: string, fix: string): Finding => ({ status: "failed", message, fix });

/** The findings whose conditions held, or if there are none, that all is well. */
export function orOk(candidates: (Finding | false)[], allIsWell: string): Finding[] {
  const findings = candidates.filter((finding) => finding !== false);
  return findings.length > 0 ? findings : [ok(allIsWell)];
}
