import { digest } from "../../text/digest.ts";
import { type IssueText, issueKey } from "../issue.ts";
import type { Job } from "../job.ts";
import { hasLabel } from "../label.ts";
import { faultOf, type Inbox, type IssueRecord } from "../run.ts";
import type { Facts, Revision, Situation } from "../situation.ts";
import type { Snapshot } from "../snapshot.ts";
import { faultAmong, pauseOf } from "../status/blockers.ts";
import { assessImplementation } from "./implementation.ts";
import { type Assessed, assessFirstDraft, assessReview, assessRevision } from "./planning.ts";
import { withLandedResults } from "./queue.ts";

/** Where a run stands, from what people asked for, what its jobs produced, and what GitHub shows now. */
export function assess(stored: Facts): Situation {
  const facts = withLandedResults(stored);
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
    if (!("kind" in next)) revisions.push(next);
    else if (approval)
      return { ...assessImplementation({ ...facts, approval, branch }, { round, job: next }), revisions };
    else return { stage: { phase: "revising", round }, due: [next], revisions };
  }
  if (!approval) return { ...assessReview(facts, branch, revisions), revisions };
  return { ...assessImplementation({ ...facts, approval, branch }), revisions };
}

/** All the jobs that an issue should have running. One that is not listed is dropped. */
export function jobsFor(record: IssueRecord, snapshot: Snapshot, situation: Situation | null): Job[] {
  if (situation) return situation.jobs;

  const issue = issueToSuggestFor(record.inbox, snapshot);
  const commit = snapshot.defaultBranch?.head;
  if (!issue || !commit || record.earlyResults.length > 0) return [];
  return [{ kind: "suggest", key: digest(issueKey(record.ref), "suggest"), commit, issue }];
}

/** It waits for no model, so it may well have ended before a view that shows it is written. */
export function isShortLived({ kind }: Job): boolean {
  return kind === "verify" || kind === "land" || kind === "catch-up" || kind === "try-merge";
}

/** Its model answers people or CI, either of which may ask about the pull request itself. */
export function needsStatus(job: Job): boolean {
  return job.kind === "plan"
    ? job.revision !== null
    : job.kind === "change" && ["follow-up", "ci"].includes(job.assignment.kind);
}

/** The new issue, for as long as proposing the label could be of use to anyone. */
export function issueToSuggestFor({ newIssue }: Inbox, snapshot: Snapshot): IssueText | null {
  const { suggest, label } = snapshot.settingsFile.settings;
  return suggest && snapshot.issue.open && !hasLabel(snapshot, label) ? newIssue : null;
}
