import { digest } from "../text/digest.ts";
import { type IssueText, issueKey } from "./issue.ts";
import type { Job } from "./job.ts";
import { hasLabel } from "./label.ts";
import type { JobKey } from "./result.ts";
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

/** The jobs that wait for no model, and so may well have ended before a view that shows them is written. */
export function passingJobs(jobs: Job[]): JobKey[] {
  return jobs.filter(({ kind }) => kind === "verify" || kind === "land" || kind === "catch-up").map(({ key }) => key);
}

/** The new issue, for as long as proposing the label could be of use to anyone. */
export function issueToSuggestFor({ newIssue }: Inbox, snapshot: Snapshot): IssueText | null {
  const { suggest, label } = snapshot.settingsFile.settings;
  return suggest && snapshot.issue.open && !hasLabel(snapshot, label) ? newIssue : null;
}
