/** `failed` stops the flow, and `warning` weakens it. A `skipped` check says why it could not be made. */
export type DoctorFinding =
  { status: "ok" | "skipped"; message: string } | { status: "warning" | "failed"; message: string; fix: string };

export const ok = (message: string): DoctorFinding => ({ status: "ok", message });

export const skipped = (message: string): DoctorFinding => ({ status: "skipped", message });

export const warning = (message: string, fix: string): DoctorFinding => ({ status: "warning", message, fix });

export const failed = (message: string, fix: string): DoctorFinding => ({ status: "failed", message, fix });

/** The findings whose conditions held, or if there are none, that all is well. */
export function orOk(candidates: (DoctorFinding | false)[], allIsWell: string): DoctorFinding[] {
  const findings = candidates.filter((finding) => finding !== false);
  return findings.length > 0 ? findings : [ok(allIsWell)];
}

/** How long something outside may take to answer, and the signal of the user's interruption. */
type TimeLimit = { timeoutMs: number; signal: AbortSignal };

/** Checks under their names, in the report's order. All of them are running, and none rejects. */
export type Checks = Record<string, Promise<DoctorFinding[]>>;

/** The result of a check on which others depend. They go on only if it has a `value`. */
export type Prerequisite<T> = { findings: DoctorFinding[]; value?: T };

/** Turns whatever `look` throws into a finding, and also a timeout, even if `look` ignores its signal. */
export async function checkPrerequisite<T>(
  { timeoutMs, signal: interrupted }: TimeLimit,
  look: (signal: AbortSignal) => Promise<Prerequisite<T>>,
  explain: (error: unknown) => DoctorFinding,
): Promise<Prerequisite<T>> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(new Error(`No answer came within ${timeoutMs / 1000} s.`)), timeoutMs);
  const signal = AbortSignal.any([interrupted, deadline.signal]);
  try {
    signal.throwIfAborted();
    const aborted = new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    return await Promise.race([aborted, look(signal)]);
  } catch (error) {
    return { findings: [explain(error)] };
  } finally {
    clearTimeout(timer);
  }
}

/** The same, for a check on which no other depends. */
export async function check(
  limits: TimeLimit,
  look: (signal: AbortSignal) => Promise<DoctorFinding[]>,
  explain: (error: unknown) => DoctorFinding,
): Promise<DoctorFinding[]> {
  return (await checkPrerequisite(limits, async (signal) => ({ findings: await look(signal) }), explain)).findings;
}

export function failing(fix: string): (error: unknown) => DoctorFinding {
  return (error) => failed(error instanceof Error ? error.message : String(error), fix);
}
