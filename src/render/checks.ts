import type { Annotation, Check } from "../run/check.ts";
import { isImplementation, type Situation } from "../run/situation.ts";
import { CHECK_NAME, retry } from "./check-parts.ts";
import { headline, isIdle } from "./headline.ts";
import { blocks, line, section } from "./markdown.ts";
import { statusDetails } from "./status.ts";
import { taskCheck } from "./task-check.ts";
import { verificationCheck } from "./verification-check.ts";

/** The checks that the head should carry. The whole comes last, so that it never runs ahead of its parts. */
export function checks(situation: Situation): Check[] {
  const { stage, snapshot } = situation;
  if (!snapshot.branch || stage.phase === "planning" || stage.phase === "asking") return [];
  // What was verified stays so.
  if (stage.phase === "ended" && (!snapshot.pull || stage.ending.verifiedHead === snapshot.branch.head)) return [];
  if (!isImplementation(stage)) return [overallCheck(situation)];

  const idle = isIdle(situation);
  const tasks = stage.tasks.map(({ task, work }) => taskCheck(stage, task, work, idle));
  return [...tasks, verificationCheck(stage, idle), overallCheck(situation)];
}

function overallCheck(situation: Situation): Check {
  const { stage, snapshot, run } = situation;
  const problems = stage.phase === "in_review" ? (snapshot.branch?.plan?.problems ?? []) : [];
  const listed = problems.map((problem) => `Line ${problem.line}: ${line(problem.message)}`);
  return {
    name: CHECK_NAME,
    target: null,
    state: overallState(situation),
    title: headline(situation).title,
    summary: blocks([...statusDetails(situation), section("**Problems in the plan**", listed, 100)]),
    annotations: problems.map(
      ({ line, severity, message }): Annotation => ({
        path: run.intent.planPath,
        line,
        level: severity === "error" ? "failure" : "warning",
        message,
      }),
    ),
    buttons: hasNoOtherButton(situation) ? [retry] : [],
  };
}

/** A fault and a blocked follow-up have no check of their own to be retried from. */
function hasNoOtherButton({ halt, stage }: Situation): boolean {
  if (!isImplementation(stage)) return false;
  return halt?.kind === "fault" || stage.followUps.some(({ work }) => work.state === "blocked");
}

function overallState(situation: Situation): Check["state"] {
  const { stage, snapshot } = situation;
  if (stage.phase === "done") return "success";
  // `neutral` satisfies a required check, so only a maintainer's own command hands the code over with it.
  if (stage.phase === "ended") return stage.ending.by && snapshot.pull?.state === "open" ? "neutral" : "cancelled";
  if (stage.phase === "in_review") return snapshot.branch?.plan?.plan ? "action_required" : "failure";
  return isIdle(situation) ? "action_required" : "in_progress";
}

/** Lets a repository require the `planfirst` check without blocking everything that has no plan. */
export const freePass: Check = {
  name: CHECK_NAME,
  target: null,
  state: "success",
  title: "No plan to verify",
  summary: "This is not a planfirst pull request, so nothing was run. The check passes so that it can be required.",
  annotations: [],
  buttons: [],
};

export const supersededCheck = {
  title: "Superseded",
  summary: "The run has moved on. The status comment, and the checks on the newest commit, say where it stands.",
};
