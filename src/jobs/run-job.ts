import type { Job } from "../run/job.ts";
import type { Outcome } from "../run/result.ts";
import { change } from "./change/change.ts";
import type { JobContext } from "./context.ts";
import { catchUp, land } from "./land.ts";
import { plan } from "./plan/plan.ts";
import { suggest } from "./suggest.ts";
import { summarise } from "./summarise.ts";
import { survey } from "./survey.ts";
import { verify } from "./verify.ts";

/** Null if the job cannot be done as it was ordered, because the branch has moved. */
export function runJob(job: Job, context: JobContext): Promise<Outcome | null> {
  switch (job.kind) {
    case "plan":
      return plan(job, context);
    case "survey":
      return survey(job, context);
    case "change":
      return change(job, context);
    case "verify":
      return verify(job, context);
    case "land":
      return land(job, context);
    case "catch-up":
      return catchUp(job, context);
    case "summarise":
      return summarise(job, context);
    case "suggest":
      return suggest(job, context);
  }
}
