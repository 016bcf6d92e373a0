import { digest } from "../text/digest.ts";
import { issueKey } from "./issue.ts";
import type { JobKey } from "./result.ts";
import { type Run, type RunRecord, readyKey } from "./run.ts";

export function jobKey({ ref, run }: RunRecord, ...inputs: unknown[]): JobKey {
  return digest(issueKey(ref), run.number, ...inputs);
}

export function effectKey(run: Run, ...parts: (string | number)[]): string {
  return [run.number, ...parts].join(":");
}

// The effects below are also looked up by the rules. Those that GitHub may refuse are tried again after each resume.

export function askKey(run: Run): string {
  return effectKey(run, "ask");
}

export function openPullKey(run: Run): string {
  return effectKey(run, "open-pull", run.intent.resumes);
}

export function dismissKey(run: Run, reviewId: number): string {
  return effectKey(run, "dismiss", reviewId, run.intent.resumes);
}

export function markReadyKey(run: Run, approvalNumber: number, draft: boolean): string {
  return readyKey(run, approvalNumber) + (draft ? run.intent.resumes : "no-draft");
}

/** The change that takes the plan file off the branch, under `keepPlan: false`. */
export function planRemovalId(approvalNumber: number): string {
  return `remove-plan:${approvalNumber}`;
}
