import { faultOf } from "../run.ts";
import type { Facts, Revision, Situation } from "../situation.ts";
import { faultAmong, pauseOf } from "../status/blockers.ts";
import { assessImplementation } from "./implementation.ts";
import { type Assessed, assessFirstDraft, assessRevision } from "./planning.ts";
import { assessReview } from "./review.ts";

/** Where a run stands, from what people asked for, what its jobs produced, and what GitHub shows now. */
export function assess(facts: Facts): Situation {
  const { stage, due, revisions } = assessStage(facts);
  const pause = stage.phase === "ended" ? null : pauseOf(facts);
  const jobs = pause ? [] : due.filter(({ key }) => !faultOf(facts.run, key));
  return { ...facts, stage, revisions, jobs, pausedBy: pause ?? faultAmong(facts, due) };
}

function assessStage(facts: Facts): Assessed & { revisions: Revision[] } {
  const { ending, approval, rounds } = facts.run.intent;
  const { branch } = facts.snapshot;
  if (ending) return { stage: { phase: "ended", ending }, due: [], revisions: [] };
  const drafting = assessFirstDraft(facts);
  if (drafting || !branch) return { stage: { phase: "planning" }, due: [], ...drafting, revisions: [] };

  const revisions: Revision[] = [];
  for (const round of rounds.filter(({ kind }) => kind === "revision")) {
    const next = assessRevision(facts, branch, round);
    if ("kind" in next) return { stage: { phase: "revising", round }, due: [next], revisions };
    revisions.push(next);
  }
  if (!approval) return { ...assessReview(facts, branch, revisions), revisions };
  return { ...assessImplementation({ ...facts, approval, branch }), revisions };
}
