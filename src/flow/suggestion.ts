import type { IssueText } from "../core/issue.ts";
import type { Inbox } from "../core/run.ts";
import type { Snapshot } from "../core/snapshot.ts";
import { hasLabel } from "./label.ts";

/** The new issue, for as long as proposing the label could be of use to anyone. */
export function issueToSuggestFor({ newIssue }: Inbox, snapshot: Snapshot): IssueText | null {
  const { suggest, label } = snapshot.settingsFile.settings;
  return suggest && snapshot.issue.open && !hasLabel(snapshot, label) ? newIssue : null;
}
