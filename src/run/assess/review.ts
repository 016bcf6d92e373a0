import type { Plan } from "../../plan/plan.ts";
import type { Job, SurveyJob, VerifyJob } from "../job.ts";
import { preflightKey, surveyKey } from "../keys.ts";
import type { Fault, Verified } from "../result.ts";
import { faultOf, resultOf } from "../run.ts";
import type { Facts, Revision } from "../situation.ts";
import type { Branch } from "../snapshot.ts";
import { type Assessed, firstDraft } from "./planning.ts";

/** The plan waits for people. Meanwhile the app looks for what they should know before they approve. */
export function assessReview(facts: Facts, branch: Branch, revisions: Revision[]): Assessed {
  const { run } = facts;
  const plan = branch.plan?.plan;
  const preflight = plan && preflightOf(facts, branch, plan);
  const surveyJob = plan && surveyJobFor(facts, branch, plan);
  const survey = surveyJob && resultOf(run, surveyJob.key, "surveyed");

  // These only inform, so their faults hold nothing up.
  const due: Job[] = [];
  if (surveyJob && !survey && !faultOf(run, surveyJob.key)) due.push(surveyJob);
  if (preflight && !preflight.result) due.push(preflight.job);

  return {
    stage: {
      phase: "in_review",
      plannerFailure: plannerFailure(facts, branch, revisions),
      preflight: preflight?.result ?? null,
      survey: survey ?? null,
    },
    due,
  };
}

export function overallCommands({ snapshot }: Facts, plan: Plan): string[] {
  return [...new Set([...plan.verification.commands, ...snapshot.settingsFile.settings.verify])];
}

/** The plan's overall commands, run on the base. */
export function preflightOf(
  facts: Facts,
  branch: Branch,
  plan: Plan,
): { job: VerifyJob; result: Verified | Fault | null } {
  const commands = overallCommands(facts, plan);
  const key = preflightKey(facts, branch.mergeBase, commands);
  return {
    job: { kind: "verify", key, commit: branch.mergeBase, patch: null, commands, testTheTests: false, byHand: null },
    result: resultOf(facts.run, key, "verified") ?? faultOf(facts.run, key) ?? null,
  };
}

function surveyJobFor(facts: Facts, branch: Branch, plan: Plan): SurveyJob {
  const files = plan.tasks.flatMap((task) => task.files);
  return { kind: "survey", key: surveyKey(facts, branch.mergeBase, files), commit: branch.mergeBase, files };
}

function plannerFailure(facts: Facts, branch: Branch, revisions: Revision[]): string | null {
  const latest = revisions.at(-1);
  if (latest) return latest.result.failure;
  // A draft can pass the lint and still be half done, so the failure stands until a person has worked on it.
  const mended = branch.plan?.plan && branch.commits.length > 1;
  return mended ? null : (firstDraft(facts)?.failure ?? null);
}
