import type { Sha } from "../../core/git.ts";
import type { JobKey } from "../../core/job.ts";
import type { Fault, Result, ResultOf } from "../../core/result.ts";
import { type Run, resultsOf } from "../../core/run.ts";

export function resultOf<Kind extends Result["kind"]>(run: Run, key: JobKey, kind: Kind): ResultOf<Kind> | undefined {
  return resultsOf(run, kind).find((result) => result.key === key);
}

/** The job's fault, unless a maintainer has resumed the run since. */
export function faultOf(run: Run, key: JobKey): Fault | undefined {
  return resultsOf(run, "fault")
    .slice(run.intent.faultsCleared)
    .find((fault) => fault.key === key);
}

/** By the app's own record. A commit's author or trailer can be forged. */
export function isAppsCommit(run: Run, commit: Sha): boolean {
  return run.results.some((made) => (made.kind === "committed" || made.kind === "caught-up") && made.commit === commit);
}
