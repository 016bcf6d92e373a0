import type { Sha } from "../../core/git.ts";
import type { Verdict } from "../../core/intent.ts";
import { compareTimes, type Timestamp } from "../../core/issue.ts";
import { resultsOf, wasMarkedReady } from "../../core/run.ts";
import { type Facts, isImplementation } from "../../core/situation.ts";
import { isSettled } from "../assess/follow-ups.ts";
import { approversOf, obstaclesToApproval } from "../assess/obstacles.ts";
import { assess } from "../assess.ts";
import type { InputOf } from "../inputs.ts";
import { planRemovalId } from "../keys.ts";
import { tell, withIntent } from "./update.ts";

/** What GitHub says of the plan file's past. Looked up only when there is an approval to judge. */
export type PlanHistory = {
  blobAt: ReadonlyMap<Sha, Sha | null>;
  lastChange: { commit: Sha; at: Timestamp } | null;
};

type Standing = Extract<Verdict, { kind: "approved" }>["standing"];

export function absorbApproval(facts: Facts, input: InputOf<"approval">, history: PlanHistory): Facts {
  const { reviewId, by, commit } = input;
  const { verdicts, approval } = facts.run.intent;
  const known = verdicts.find((verdict) => verdict.reviewId === reviewId);
  if (known && !(known.kind === "approved" && known.standing === "unconfirmed" && input.delivered)) return facts;

  const planBlob = (commit && history.blobAt.get(commit)) ?? null;
  // Once a plan is approved, a further approval only withdraws its author's request for changes.
  const standing = approval ? "void" : standingOf(facts, input, planBlob, history);
  const verdict: Verdict = { kind: "approved", reviewId, by, planBlob, standing };
  const next = withIntent(facts, { verdicts: [...verdicts.filter((other) => other !== known), verdict] });

  if (approval || standing !== "void" || !facts.snapshot.branch?.plan) return grantIfDue(next);
  const changedIn = history.lastChange?.commit ?? null;
  return tell(next, { topic: `approval:${reviewId}`, to: [by] }, { kind: "stale-approval", changedIn });
}

export function absorbChangeRequest(facts: Facts, { reviewId, by }: InputOf<"change-request">): Facts {
  const verdicts: Verdict[] = [...facts.run.intent.verdicts, { kind: "changes-requested", reviewId, by }];
  const next = withIntent(facts, { verdicts });
  return wasMarkedReady(facts) ? next : returnToReview(next, "feedback");
}

function standingOf(facts: Facts, input: InputOf<"approval">, blob: Sha | null, history: PlanHistory): Standing {
  // Task commits move the head, so an approval is tied to the plan's content.
  if (blob === null || blob !== facts.snapshot.branch?.plan?.blob) return "void";
  if (input.delivered) return "counts";

  // Without the webhook, the commit may be one that GitHub re-pointed the review to.
  const unchangedSinceLastLook = facts.run.intent.observed.planBlob === blob;
  const newerThanPlan = history.lastChange !== null && compareTimes(input.at, history.lastChange.at) > 0;
  return unchangedSinceLastLook || newerThanPlan ? "counts" : "unconfirmed";
}

/** Brings an approval into force if nothing stands in its way. Unanswered feedback becomes notes for the implementer. */
export function grantIfDue(facts: Facts): Facts {
  const { intent } = facts.run;
  const { branch } = facts.snapshot;
  const file = branch?.plan;
  if (intent.approval || !branch || !file?.plan || file.text === null) return facts;
  if (obstaclesToApproval(facts).length > 0) return facts;

  const { stage } = assess(facts);
  const dropped = stage.phase === "revising" ? stage.round : null;
  const number = intent.approvals + 1;
  return withIntent(facts, {
    approvals: number,
    approval: {
      number,
      approvers: approversOf(facts),
      commit: branch.head,
      planBlob: file.blob,
      planText: file.text,
      plan: file.plan,
      behind: branch.behind,
    },
    verdicts: voidApprovals(intent.verdicts, null),
    rounds: intent.rounds.filter((round) => round !== dropped),
    notes: [...intent.notes, ...(dropped?.feedback ?? []), ...intent.waiting],
    waiting: [],
  });
}

/** An approval that is still short of starting the work gets an answer that says what is missing. */
export function explainWait(facts: Facts, input: InputOf<"approval">): Facts {
  const verdict = facts.run.intent.verdicts.find(({ reviewId }) => reviewId === input.reviewId);
  const waits = verdict?.kind === "approved" && (verdict.standing === "counts" || !facts.snapshot.branch?.plan);
  if (!waits || facts.run.intent.approval) return facts;
  const obstacles = obstaclesToApproval(facts);
  return tell(facts, { topic: `approval:${input.reviewId}`, to: [input.by] }, { kind: "approval-waits", obstacles });
}

/** Voids, for good, whatever approved another text than the one at the head. */
export function followPlanChange(facts: Facts): Facts {
  const { approval, verdicts } = facts.run.intent;
  const blob = facts.snapshot.branch?.plan?.blob ?? null;
  const next = withIntent(facts, { verdicts: voidApprovals(verdicts, blob) });
  return approval && approval.planBlob !== blob && !appRemovedPlan(facts) ? returnToReview(next, "edited") : next;
}

export function appRemovedPlan({ run, snapshot }: Facts): boolean {
  const { approval } = run.intent;
  if (!approval || snapshot.branch?.plan) return false;
  return resultsOf(run, "committed").some(({ change }) => change === planRemovalId(approval.number));
}

export function returnToReview(facts: Facts, because: "edited" | "feedback"): Facts {
  const { approval, rounds, notes, waiting } = facts.run.intent;
  if (!approval) return facts;

  const { stage } = assess(facts);
  // What people asked of the code still stands, and reaches the implementer after the next approval.
  const followUps = isImplementation(stage) ? stage.followUps : [];
  const unfinished = followUps.flatMap(({ round, work }) => (isSettled(work) ? [] : round.feedback));
  const next = withIntent(facts, {
    approval: null,
    rounds: rounds.filter(({ kind }) => kind === "revision"),
    notes: [...notes, ...unfinished, ...waiting],
    waiting: [],
  });
  const address = { topic: `lapsed:${approval.number}`, to: approval.approvers };
  return tell(next, address, { kind: "approval-lapsed", because });
}

function voidApprovals(verdicts: Verdict[], exceptOf: Sha | null): Verdict[] {
  return verdicts.map((verdict) =>
    verdict.kind === "approved" && verdict.planBlob !== exceptOf ? { ...verdict, standing: "void" } : verdict,
  );
}
