import type { Sha } from "../../git/objects.ts";
import { assess } from "../assess/assess.ts";
import { unansweredFeedback } from "../assess/planning.ts";
import type { Choice } from "../intent.ts";
import type { Login } from "../issue.ts";
import { commandSubject, verificationSubject } from "../keys.ts";
import type { CommandRefusal } from "../notice.ts";
import { resultsOf, undoneWrites } from "../run.ts";
import {
  CI,
  CONFLICT,
  type Facts,
  type Implementation,
  isImplementation,
  isOffer,
  isSettled,
  type NamedWork,
  namedWork,
  type Situation,
  unrepairedDefects,
  VERIFICATION,
} from "../situation.ts";
import { openRound } from "./feedback.ts";
import { withInbox, withIntent } from "./update.ts";

/** A command either takes effect or is refused with a reason. */
export type Steered = Facts | CommandRefusal;

/** A retry, skip or accept of one step, or with no target of whatever it applies to. */
type ChoiceRequest = { verb: Choice["kind"]; target: string | null; remark: string; by: Login };

/** `paused`: a stop or a fault holds up the work that is under way. */
type ChoiceOnHead = ChoiceRequest & { head: Sha; paused?: boolean };

export function isRefusal(steered: Steered): steered is CommandRefusal {
  return "kind" in steered;
}

export function resume(facts: Facts): Steered {
  const situation = assess(facts);
  if (canResume(situation)) return resumed(facts);
  if (undoneWrites(facts).length > 0) return withInbox(facts, { refused: [] });
  // Resuming past the planner's questions leaves them to its judgement.
  if (situation.stage.phase === "asking") return withIntent(facts, { answer: [] });
  return { kind: "nothing-to", verb: "resume", target: null };
}

function canResume({ pausedBy, stage }: Situation): boolean {
  if (pausedBy) return pausedBy.moves.some(({ verb }) => verb === "resume");
  if (stage.phase === "in_review") return stage.preflight?.kind === "fault" || stage.surveyFault !== undefined;
  return isImplementation(stage) && stage.approvalsToDismiss.some(({ refusal }) => refusal !== null);
}

function resumed(facts: Facts): Facts {
  const faultsCleared = resultsOf(facts.run, "fault").length;
  const resumes = facts.run.intent.resumes + 1;
  return withIntent(withInbox(facts, { refused: [] }), { stoppedBy: null, faultsCleared, resumes });
}

/** Retries, skips or accepts all of the targets or, if one is refused, none. */
export function choose(facts: Facts, request: Omit<ChoiceRequest, "target"> & { targets: string[] }): Steered {
  let steered: Steered = facts;
  for (const target of request.targets.length > 0 ? request.targets : [null]) {
    if (!isRefusal(steered)) steered = chooseAndResume(steered, { ...request, target });
  }
  return steered;
}

/** A retry also gets a run going that a fault or a stop holds up, as a person would expect. */
function chooseAndResume(facts: Facts, request: ChoiceRequest): Steered {
  const situation = assess(facts);
  const chosen = chooseOne(facts, situation, request);
  if (request.verb !== "retry" || !canResume(situation)) return chosen;
  if (!isRefusal(chosen)) return resumed(chosen);
  // Resuming would drop a hint that nothing took. Refused, it is answered or becomes feedback.
  return chosen.kind === "unknown-task" || request.remark !== "" ? chosen : resumed(facts);
}

function chooseOne(facts: Facts, { stage, revisions, pausedBy }: Situation, request: ChoiceRequest): Steered {
  const head = facts.snapshot.branch?.head;
  if (isImplementation(stage) && head) {
    const choices = choicesFor(stage, { ...request, head, paused: pausedBy !== null });
    return Array.isArray(choices) ? withIntent(facts, { choices: [...facts.run.intent.choices, ...choices] }) : choices;
  }
  const retriesPlanner = request.verb === "retry" && request.target === null && request.remark === "";
  if (retriesPlanner && stage.phase === "in_review") {
    const unanswered = unansweredFeedback(facts, revisions);
    if (unanswered.length > 0 || stage.plannerFailure !== null) return openRound(facts, "revision", unanswered);
  }
  return { kind: "not-approved" };
}

export function choicesFor(stage: Implementation, request: ChoiceOnHead): Choice[] | CommandRefusal {
  const { verb, target } = request;
  const all = namedWork(stage);
  if (target !== null && target !== VERIFICATION && !all.some(({ name }) => name === target)) {
    if (target === CI || target === CONFLICT) return { kind: "nothing-to", verb, target };
    return { kind: "unknown-task", target, known: all.map(({ name }) => name) };
  }
  if (verb === "skip") return skips(all, request);
  const meant = all.filter(({ name, work }) => (target === null ? !isOffer(work) : name === target));
  const choices = verb === "retry" ? retries(stage, meant, request) : acceptances(stage, meant, request);
  return choices.length > 0 ? choices : { kind: "nothing-to", verb, target };
}

function skips(all: NamedWork[], { target, remark, by }: ChoiceRequest): Choice[] | CommandRefusal {
  const skippable = all.filter(({ name }) => name !== CONFLICT);
  const named = skippable.find(({ name }) => name === target);
  if (!named)
    return { kind: "skip-what", open: skippable.filter(({ work }) => !isSettled(work)).map(({ name }) => name) };
  // A task that is skipped only with another may be named too, as in `/plan skip T1, T3`.
  const skippedWithAnother = named.work.state === "skipped" && named.work.through !== null;
  if (isSettled(named.work) && !skippedWithAnother) return { kind: "nothing-to", verb: "skip", target };
  return [{ kind: "skip", subject: named.work.subject, reason: remark, by }];
}

function retries(stage: Implementation, meant: NamedWork[], request: ChoiceOnHead): Choice[] {
  const { target, remark: hint, by, head, paused } = request;
  const retry = (subject: string): Choice => ({ kind: "retry", subject, hint, head, by, countEarlierWork: false });
  // Paused work just goes on, unless there is a hint for it, which only new attempts can take.
  const takesHint = paused && target !== null && hint !== "";
  const again = meant.filter(({ work }) => work.state === "blocked" || (takesHint && !isSettled(work)));
  if (again.length > 0) return again.map(({ work }) => retry(work.subject));
  if (target === CI || target === CONFLICT) return [];
  const repair = target === null || target === VERIFICATION ? unrepairedDefects(stage) : null;
  if (repair) return [retry(repair.subject)];
  // Running a verified task again means running its commands again, and the last verification holds them all.
  const ran = ["passed", "failed", "fails-on-base", "unrepaired"].includes(stage.verification.state);
  const isHintForNothing = hint !== "" && stage.verification.state === "passed";
  const skipped = target !== null && meant.some(({ work }) => work.state === "skipped");
  return ran && !isHintForNothing && !skipped ? [retry(verificationSubject(stage.approval, head))] : [];
}

function acceptances(stage: Implementation, meant: NamedWork[], { target, by, head }: ChoiceOnHead): Choice[] {
  const isMeant = (step: string): boolean => target === null || target === step;
  const repair = unrepairedDefects(stage);
  const subjects = [
    ...stage.doubts.flatMap(({ step, acceptedBy, change }) => (!acceptedBy && isMeant(step) ? change.patch.id : [])),
    ...(isMeant(VERIFICATION) && repair ? [repair.subject] : []),
    ...(isMeant(VERIFICATION) ? stage.excusable.map((command) => commandSubject(stage.approval, command)) : []),
  ];
  // The plan changed, and the code from before may already meet it. Its commands are still run.
  const doneBefore = meant.filter(({ work }) => work.state === "blocked" && work.earlierWork);
  return [
    ...subjects.map((subject): Choice => ({ kind: "accept", subject, by })),
    ...doneBefore.map(
      ({ work }): Choice => ({ kind: "retry", subject: work.subject, hint: "", head, by, countEarlierWork: true }),
    ),
  ];
}
