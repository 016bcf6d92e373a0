import type { Sha } from "../../git/objects.ts";
import { countedApprovers } from "../approvers.ts";
import { assess } from "../assess/assess.ts";
import { appRemovedPlan } from "../assess/landing.ts";
import { unansweredFeedback } from "../assess/planning.ts";
import { findMarked } from "../effect.ts";
import { type Feedback, latestVersions } from "../feedback.ts";
import type { InputOf } from "../inputs.ts";
import type { Round, Verdict } from "../intent.ts";
import { compareTimes, type Timestamp } from "../issue.ts";
import { replyKey } from "../keys.ts";
import { approversOf, type Facts } from "../situation.ts";
import { approvalBlockers } from "../status/blockers.ts";
import { tell, withInbox, withIntent } from "./update.ts";

/** Brings an approval into force if nothing stands in its way. Unanswered feedback becomes notes for the implementer. */
export function grantIfDue(facts: Facts): Facts {
  const { intent } = facts.run;
  const { branch } = facts.snapshot;
  const file = branch?.plan;
  if (intent.approval || !branch || !file?.plan || file.text === null) return facts;
  if (approvalBlockers(facts).length > 0) return facts;

  const { stage, revisions } = assess(facts);
  const dropped = stage.phase === "revising" ? stage.round : null;
  const number = intent.approvals + 1;
  const unanswered = [...unansweredFeedback(facts, revisions), ...(dropped?.feedback ?? []), ...intent.waiting];
  return withIntent(withoutCallsToApprove(facts), {
    approvals: number,
    approval: {
      number,
      approvers: countedApprovers(facts),
      commit: branch.head,
      planBlob: file.blob,
      planText: file.text,
      plan: file.plan,
      behind: branch.behind,
    },
    verdicts: voidApprovals(intent.verdicts, null),
    rounds: intent.rounds.filter((round) => round !== dropped),
    notes: latestVersions([...intent.notes, ...unanswered], facts.inbox.seen),
    waiting: [],
  });
}

/** Requests to approve that were not posted yet are outdated now. */
function withoutCallsToApprove(facts: Facts): Facts {
  const calls = ["approval-waits", "approval-lapsed"];
  const { inbox, effectsDone } = facts;
  const notices = inbox.notices.filter(({ key, says }) => effectsDone.has(key) || !calls.includes(says.kind));
  return withInbox(facts, { notices });
}

/** Voids, for good, whatever approved another text than the one at the head. */
export function followPlanChange(facts: Facts): Facts {
  const { approval, verdicts } = facts.run.intent;
  const blob = facts.snapshot.branch?.plan?.blob ?? null;
  const next = withIntent(facts, { verdicts: voidApprovals(verdicts, blob) });
  return approval && approval.planBlob !== blob && !appRemovedPlan(facts) ? returnToReview(next, "edited") : next;
}

/** Feedback that the planner failed at may have asked for a change, so the work must not just go on. */
export function lapseIfPlannerFailed(facts: Facts): Facts {
  const { approval, rounds } = facts.run.intent;
  const isMidRun = (round: Round): boolean => round.kind === "revision" && round.approval === approval?.number;
  if (!approval || !rounds.some(isMidRun)) return facts;
  const failed = assess(facts).revisions.some(({ round, result }) => isMidRun(round) && result.failure !== null);
  return failed ? returnToReview(facts, "feedback") : facts;
}

export function returnToReview(facts: Facts, because: "edited" | "feedback"): Facts {
  const { approval, rounds, notes, waiting } = facts.run.intent;
  if (!approval) return facts;

  // What people asked of the code still stands, and reaches the implementer after the next approval.
  const asked = rounds.flatMap(({ kind, feedback }) => (kind === "follow-up" ? feedback : []));
  const unanswered = asked.filter((each) => !hasReply(facts, each));
  const next = withIntent(facts, {
    approval: null,
    rounds: rounds.filter(({ kind }) => kind === "revision"),
    notes: latestVersions([...notes, ...unanswered, ...waiting.filter((each) => !each.aboutPlan)], facts.inbox.seen),
    waiting: waiting.filter((each) => each.aboutPlan),
  });
  const address = { topic: `lapsed:${approval.number}`, to: approval.approvers };
  return tell(next, address, { kind: "approval-lapsed", because });
}

function hasReply({ run, snapshot: { pull } }: Facts, feedback: Feedback): boolean {
  const everywhere = pull ? [...pull.comments, ...pull.threads.flatMap(({ comments }) => comments)] : [];
  return findMarked(everywhere, replyKey(run, feedback)) !== undefined;
}

function voidApprovals(verdicts: Verdict[], exceptOf: Sha | null): Verdict[] {
  return verdicts.map((verdict) =>
    verdict.kind === "approved" && verdict.planBlob !== exceptOf ? { ...verdict, standing: "void" } : verdict,
  );
}

/** What GitHub says of the plan file's past. Looked up only when there is an approval to judge. */
export type PlanHistory = {
  blobAt: ReadonlyMap<Sha, Sha | null>;
  lastChange: { commit: Sha; at: Timestamp } | null;
};

type Standing = Extract<Verdict, { kind: "approved" }>["standing"];

export function absorbApproval(facts: Facts, input: InputOf<"approval">, history: PlanHistory): Facts {
  const { reviewId, by, commit } = input;
  const { verdicts, approval } = facts.run.intent;
  const planBlob = (commit && history.blobAt.get(commit)) ?? null;
  const known = verdicts.find((verdict) => verdict.reviewId === reviewId);
  // A snapshot can show a review before its webhook comes, and the webhook has the last word on what was read.
  if (known && !(known.kind === "approved" && input.delivered)) return facts;
  const repointed = known !== undefined && known.planBlob !== planBlob;
  if (known && !repointed && known.standing !== "unconfirmed") return facts;

  // Once a plan is approved, a further approval only withdraws its author's request for changes.
  const standing = approval || repointed ? "void" : standingOf(facts, input, planBlob, history);
  const verdict: Verdict = { kind: "approved", reviewId, by, planBlob, standing };
  const next = withIntent(facts, { verdicts: [...verdicts.filter((other) => other !== known), verdict] });

  if (repointed && approval?.approvers.includes(by)) return returnToReview(next, "edited");
  if (approval || standing !== "void" || !facts.snapshot.branch?.plan) return grantIfDue(next);
  const changedIn = history.lastChange?.commit ?? null;
  return tell(next, { topic: `approval:${reviewId}`, to: [by] }, { kind: "stale-approval", changedIn });
}

export function absorbChangeRequest(facts: Facts, { reviewId, by }: InputOf<"change-request">): Facts {
  const verdicts: Verdict[] = [...facts.run.intent.verdicts, { kind: "changes-requested", reviewId, by }];
  return withIntent(facts, { verdicts });
}

function standingOf(facts: Facts, input: InputOf<"approval">, blob: Sha | null, history: PlanHistory): Standing {
  // Task commits move the head, so an approval is tied to the plan's content.
  if (blob === null || blob !== facts.snapshot.branch?.plan?.blob) return "void";
  if (input.delivered) return "counts";

  // Without the webhook, the commit may be one that GitHub re-pointed the review to. A commit's date can prove that
  // it came after the approval, but not that it came before: it may have been pushed, or pushed back to, much later.
  const { lastChange } = history;
  const { observed } = facts.run.intent;
  if (!lastChange) return "unconfirmed";
  // This comes first, because the last look may have missed the review: reads of reviews can lag behind those of the branch.
  if (compareTimes(input.at, lastChange.at) < 0) return "void";
  const changedBeforeLastLook = observed.planBlob === blob && observed.commits.includes(lastChange.commit);
  return changedBeforeLastLook ? "counts" : "unconfirmed";
}

/** An approval that is still short of starting the work gets an answer that says what is missing. */
export function explainWait(facts: Facts, input: InputOf<"approval">): Facts {
  const verdict = facts.run.intent.verdicts.find(({ reviewId }) => reviewId === input.reviewId);
  const waits = verdict?.kind === "approved" && (approversOf(facts).includes(input.by) || !facts.snapshot.branch?.plan);
  if (!waits || facts.run.intent.approval) return facts;
  return tell(facts, { topic: `approval:${input.reviewId}`, to: [input.by] }, { kind: "approval-waits" });
}
