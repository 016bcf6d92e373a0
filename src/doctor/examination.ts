import type { AppManifest } from "../config/github-settings.ts";
import type { DoctorFinding } from "./finding.ts";
import type { SettingParts } from "./settings.ts";

/** How long something outside may take to answer, and the signal of the user's interruption. */
type TimeLimit = { timeoutMs: number; signal: AbortSignal };

/** What every check is given. */
export type Examination = TimeLimit & {
  settings: SettingParts;
  /** The package's `app.yml`. */
  manifest: AppManifest;
  envFile: string;
  /** A directory for workspaces and clones, which is removed at the end. */
  scratch(): Promise<string>;
};

/** Checks under their names, in the report's order. All of them are running, and none rejects. */
export type Checks = Record<string, Promise<DoctorFinding[]>>;

/** The result of a check on which others depend. They go on only if it has a `value`. */
export type Prerequisite<T> = { findings: DoctorFinding[]; value?: T };

/** Rejects on a timeout or an interruption, even if `look` ignores its signal. */
export async function inTime<T>(limit: TimeLimit, look: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const deadline = new AbortController();
  const signal = AbortSignal.any([limit.signal, deadline.signal]);
  signal.throwIfAborted();
  const { timeoutMs } = limit;
  const timer = setTimeout(() => deadline.abort(new Error(`No answer came within ${timeoutMs / 1000} s.`)), timeoutMs);
  const aborted = new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  return Promise.race([aborted, look(signal)]).finally(() => clearTimeout(timer));
}
