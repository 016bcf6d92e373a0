import type { Sha } from "../../git/objects.ts";
import { approversOf } from "../assess/verdicts.ts";
import type { InputOf } from "../inputs.ts";
import type { Verdict } from "../intent.ts";
import { compareTimes, type Timestamp } from "../issue.ts";
import type { Facts } from "../situation.ts";
import { grantIfDue, returnToReview, reviewsAreOfCode } from "./approval.ts";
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
  const next = withIntent(facts, { verdicts });
  return reviewsAreOfCode(facts) ? next : returnToReview(next, "feedback");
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
  const changedBeforeLastLook = observed.planBlob === blob && observed.commits.includes(lastChange.commit);
  if (changedBeforeLastLook) return "counts";
  return compareTimes(input.at, lastChange.at) < 0 ? "void" : "unconfirmed";
}

/** An approval that is still short of starting the work gets an answer that says what is missing. */
export function explainWait(facts: Facts, input: InputOf<"approval">): Facts {
  const verdict = facts.run.intent.verdicts.find(({ reviewId }) => reviewId === input.reviewId);
  const waits = verdict?.kind === "approved" && (approversOf(facts).includes(input.by) || !facts.snapshot.branch?.plan);
  if (!waits || facts.run.intent.approval) return facts;
  return tell(facts, { topic: `approval:${input.reviewId}`, to: [input.by] }, { kind: "approval-waits" });
}
