import { type Finding, failed } from "../../doctor/finding.ts";
import type { SettingParts } from "../../doctor/settings.ts";

/** What every check is given. */
export type Examination = {
  settings: SettingParts;
  /** Doctor's own, for workspaces and clones. It is removed at the end. */
  scratch(): Promise<string>;
  /** How long something outside may take to answer. */
  timeoutMs: number;
  /** The user has interrupted. */
  signal: AbortSignal;
};

/** Checks under their names, in the report's order. All of them are running, and none rejects. */
export type Checks = Record<string, Promise<Finding[]>>;

/** `value` is there if the checks that depend on this one can go on. */
export type Outcome<T> = { findings: Finding[]; value?: T };

/** Turns whatever `look` throws into a finding, and so too its not ending in time, even if it ignores its signal. */
export async function attempt<T>(
  { timeoutMs, signal: interrupted }: Pick<Examination, "timeoutMs" | "signal">,
  look: (signal: AbortSignal) => Promise<Outcome<T>>,
  explain: (error: unknown) => Finding,
): Promise<Outcome<T>> {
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
  limits: Pick<Examination, "timeoutMs" | "signal">,
  look: (signal: AbortSignal) => Promise<Finding | Finding[]>,
  explain: (error: unknown) => Finding,
): Promise<Finding[]> {
  return (await attempt(limits, async (signal) => ({ findings: [await look(signal)].flat() }), explain)).findings;
}

export function failing(fix: string): (error: unknown) => Finding {
  return (error) => failed(error instanceof Error ? error.message : String(error), fix);
}
