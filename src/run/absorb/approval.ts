import type { Sha } from "../../git/objects.ts";
import { assess } from "../assess/assess.ts";
import { unansweredFeedback } from "../assess/planning.ts";
import { approversOf } from "../assess/verdicts.ts";
import { findMarked } from "../effect.ts";
import type { Feedback } from "../feedback.ts";
import type { Verdict } from "../intent.ts";
import { planRemovalId, replyKey } from "../keys.ts";
import { resultsOf, wasMarkedReady } from "../run.ts";
import type { Facts } from "../situation.ts";
import { approvalBlockers } from "../status/blockers.ts";
import { latestVersions } from "./read-feedback.ts";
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
      approvers: approversOf(facts),
      commit: branch.head,
      planBlob: file.blob,
      planText: file.text,
      plan: file.plan,
      behind: branch.behind,
    },
    verdicts: voidApprovals(intent.verdicts, null),
    rounds: intent.rounds.filter((round) => round !== dropped),
    notes: latestVersions([...intent.notes, ...unanswered]),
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

/** From then on, a request for a change gives a follow-up commit and leaves the plan approved. */
export function reviewsAreOfCode(facts: Facts): boolean {
  return wasMarkedReady(facts) || appRemovedPlan(facts);
}

export function appRemovedPlan({ run, snapshot }: Facts): boolean {
  const { approval } = run.intent;
  if (!approval || snapshot.branch?.plan) return false;
  return resultsOf(run, "committed").some(({ change }) => change === planRemovalId(approval.number));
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
    notes: latestVersions([...notes, ...unanswered, ...waiting]),
    waiting: [],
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
