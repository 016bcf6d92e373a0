import { digest } from "../core/digest.ts";
import { issueKey } from "../core/issue.ts";
import type { Job } from "../core/job.ts";
import type { IssueRecord } from "../core/run.ts";
import type { Situation } from "../core/situation.ts";
import type { Snapshot } from "../core/snapshot.ts";
import { issueToSuggestFor } from "./suggestion.ts";

/** All the jobs that an issue should have running. One that is not listed is dropped. */
export function jobsFor(record: IssueRecord, snapshot: Snapshot, situation: Situation | null): Job[] {
  if (situation) return situation.jobs;

  const issue = issueToSuggestFor(record.inbox, snapshot);
  const commit = snapshot.defaultBranch?.head;
  if (!issue || !commit || record.earlyResults.length > 0) return [];
  return [{ kind: "suggest", key: digest(issueKey(record.ref), "suggest"), commit, issue }];
}
