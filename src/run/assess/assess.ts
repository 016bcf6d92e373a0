import type { Job } from "../job.ts";
import { markReadyKey, openPullKey } from "../keys.ts";
import { faultOf } from "../run.ts";
import type { Facts, Halt, Revision, Situation } from "../situation.ts";
import { assessImplementation } from "./implementation.ts";
import { type Assessed, assessFirstDraft, assessRevision } from "./planning.ts";
import { assessReview } from "./review.ts";

/** Where a run stands, from what people asked for, what its jobs produced, and what GitHub shows now. */
export function assess(facts: Facts): Situation {
  const { stage, due, revisions } = assessStage(facts);
  const halt = stage.phase === "ended" ? null : haltOf(facts, due);
  // A fault holds up only its own job.
  const jobs = halt && halt.kind !== "fault" ? [] : due.filter(({ key }) => !faultOf(facts.run, key));
  return { ...facts, stage, revisions, jobs, halt };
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

function haltOf({ run, snapshot, effectsDone }: Facts, due: Job[]): Halt | null {
  const { stoppedBy, pull, approval } = run.intent;
  if (stoppedBy) return { kind: "stopped", by: stoppedBy };
  // Going on with defaults could drop a rule that the file was meant to set, such as a second approval.
  if (snapshot.settingsFile.problems.length > 0) return { kind: "settings" };

  const refusal = effectsDone.get(openPullKey(run));
  if (refusal && pull === null) return { kind: "pull-refused", reason: refusal };
  const staysDraft = approval && snapshot.pull?.draft && effectsDone.get(markReadyKey(run, approval.number, true));
  if (staysDraft) return { kind: "ready-refused", reason: staysDraft };

  const [fault] = due.flatMap(({ key }) => faultOf(run, key) ?? []);
  return fault ? { kind: "fault", fault } : null;
}
