import type { Job } from "../run/job.ts";
import type { Outcome } from "../run/result.ts";
import { change } from "./change/change.ts";
import { resolveConflicts } from "./change/resolve-conflicts.ts";
import { AgentError, type JobContext, JobFault } from "./context.ts";
import { catchUp, land } from "./land.ts";
import { tryMerge } from "./merge.ts";
import { plan } from "./plan/plan.ts";
import { probeFurther } from "./proof/run-probes.ts";
import { review } from "./review.ts";
import { suggest } from "./suggest.ts";
import { summarise } from "./summarise.ts";
import { survey } from "./survey.ts";
import { verify } from "./verify.ts";

/** Null if the job cannot be done as it was ordered, because the branch has moved. */
export async function runJob(ordered: Job, context: JobContext): Promise<Outcome | null> {
  const interrupted = context.checkpoint.saved?.work.job;
  if (!interrupted) return run(ordered, context);
  return run(interrupted, context).catch(async (error: unknown) => {
    const hasMoved = "commit" in ordered && ordered.commit !== interrupted.commit;
    if (!(hasMoved && error instanceof JobFault && error.command) || error instanceof AgentError) throw error;
    // Setup fails on the commit where the conversation began, and a person may have pushed the fix since.
    await context.checkpoint.save(null);
    return null;
  });
}

function run(job: Job, context: JobContext): Promise<Outcome | null> {
  switch (job.kind) {
    case "plan":
      return plan(job, context);
    case "survey":
      return survey(job, context);
    case "change":
      return job.assignment.kind === "conflict"
        ? resolveConflicts(job, job.assignment.merge, context)
        : change(job, context);
    case "verify":
      return verify(job, context);
    case "probe":
      return probeFurther(job, context);
    case "review":
      return review(job, context);
    case "land":
      return land(job, context);
    case "catch-up":
      return catchUp(job, context);
    case "try-merge":
      return tryMerge(job, context);
    case "summarise":
      return summarise(job, context);
    case "suggest":
      return suggest(job, context);
  }
}
