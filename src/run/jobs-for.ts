import { digest } from "../text/digest.ts";
import { type IssueText, issueKey } from "./issue.ts";
import type { Job } from "./job.ts";
import { hasLabel } from "./label.ts";
import type { Inbox, IssueRecord } from "./run.ts";
import type { Situation } from "./situation.ts";
import type { Snapshot } from "./snapshot.ts";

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
  return kind === "verify" || kind === "land" || kind === "catch-up";
}

/** The new issue, for as long as proposing the label could be of use to anyone. */
export function issueToSuggestFor({ newIssue }: Inbox, snapshot: Snapshot): IssueText | null {
  const { suggest, label } = snapshot.settingsFile.settings;
  return suggest && snapshot.issue.open && !hasLabel(snapshot, label) ? newIssue : null;
}
