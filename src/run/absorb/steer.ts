import { assess } from "../assess/assess.ts";
import { unansweredFeedback } from "../assess/planning.ts";
import type { CommandRefusal } from "../notice.ts";
import { resultsOf } from "../run.ts";
import { type Facts, isImplementation, type Situation } from "../situation.ts";
import { choicesFor, type Wish } from "./choices.ts";
import { openRound } from "./feedback.ts";
import { withIntent } from "./update.ts";

/** A command either takes effect or is refused with a reason. */
export type Steered = Facts | CommandRefusal;

export function isRefusal(steered: Steered): steered is CommandRefusal {
  return "kind" in steered;
}

export function resume(facts: Facts): Steered {
  const situation = assess(facts);
  if (isHeldUp(situation)) return cleared(facts);
  // Resuming past the planner's questions leaves them to its judgement.
  if (situation.stage.phase === "asking") return withIntent(facts, { answer: [] });
  return { kind: "nothing-to", verb: "resume", target: null };
}

/** Retry, skip or accept. A retry also gets a run going that a fault or a stop holds up, as a person would expect. */
export function choose(facts: Facts, wish: Omit<Wish, "head">): Steered {
  const situation = assess(facts);
  const chosen = chooseIn(facts, situation, wish);
  if (wish.verb !== "retry" || !isHeldUp(situation)) return chosen;
  if (!isRefusal(chosen)) return cleared(chosen);
  // Words that nothing took are refused or become feedback, and are never dropped on the way to a resume.
  return chosen.kind === "unknown-task" || wish.remark !== "" ? chosen : cleared(facts);
}

function chooseIn(facts: Facts, { stage, revisions, halt }: Situation, wish: Omit<Wish, "head">): Steered {
  const head = facts.snapshot.branch?.head;
  if (isImplementation(stage) && head) {
    const choices = choicesFor(stage, { ...wish, head, paused: halt !== null });
    return Array.isArray(choices) ? withIntent(facts, { choices: [...facts.run.intent.choices, ...choices] }) : choices;
  }
  const retriesPlanner = wish.verb === "retry" && wish.target === null && wish.remark === "";
  if (retriesPlanner && stage.phase === "in_review") {
    const unanswered = unansweredFeedback(facts, revisions);
    if (unanswered.length > 0 || stage.plannerFailure !== null) return openRound(facts, "revision", unanswered);
  }
  return { kind: "not-approved" };
}

function isHeldUp({ halt, stage }: Situation): boolean {
  if (halt) return halt.kind !== "settings";
  if (stage.phase === "in_review") return stage.preflight?.kind === "fault";
  return isImplementation(stage) && stage.strayApprovals.some(({ refusal }) => refusal !== null);
}

function cleared(facts: Facts): Facts {
  const faultsCleared = resultsOf(facts.run, "fault").length;
  return withIntent(facts, { stoppedBy: null, faultsCleared, resumes: facts.run.intent.resumes + 1 });
}
