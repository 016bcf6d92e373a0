import type { SettingsFile } from "../config/settings.ts";
import type { Sha } from "../git/objects.ts";
import type { ParsedPlan } from "../plan/plan.ts";
import type { CiReport } from "./ci.ts";
import type { IssueText, Login, Timestamp } from "./issue.ts";

/** GitHub's side of one issue, read in one go so that deciding needs no I/O. */
export type Snapshot = {
  repositoryUrl: string;
  /** By which people mention the app. */
  appName?: string;
  /** Null in a repository with no commit. */
  defaultBranch: { name: string; head: Sha } | null;
  settingsFile: SettingsFile;
  /** `gone`: transferred or deleted. It then has no text, and is not open. */
  issue: IssueText & { open: boolean; gone: boolean; labels: string[]; comments: Comment[] };
  branch: Branch | null;
  pull: Pull | null;
  /** The repository's other live runs whose plans touch the same files. */
  otherPlans: { pull: number; paths: string[] }[];
  /** Read only while a plan waits for the approval of a team: which of those teams each approver is in. */
  teams?: Record<Login, string[]>;
  /** Read only once the plan has been carried out. */
  mergeChecks?: MergeChecks;
};

/** What stands between the head and a merge, apart from the app's own checks. */
export type MergeChecks = { ci: CiReport; mustBeUpToDate: boolean };

export type Comment = {
  id: number;
  by: Login;
  from: "person" | "app" | "other-bot";
  body: string;
  url: string;
  createdAt: Timestamp;
  editedAt: Timestamp | null;
};

/** GitHub lists no more files in a comparison. */
export const MAX_CHANGED_PATHS = 300;

export type Branch = {
  /** From the ref, since a pull request's idea of its head lags behind. */
  head: Sha;
  /** What the branch has and its base lacks, oldest first. */
  commits: { sha: Sha; parents: Sha[] }[];
  /** Where the head differs from the base, up to `MAX_CHANGED_PATHS`. */
  changedPaths: string[];
  baseBranch: string;
  baseHead: Sha;
  mergeBase: Sha;
  behind: boolean;
  changedOnBase: string[];
  plan: PlanFile | null;
  /** Whether any pull request, open or not, is from a branch of this name. Asked only while the run has none. */
  hasPulls?: boolean;
};

/** `text` is null if the file is not readable text. */
export type PlanFile = ParsedPlan & { blob: Sha; text: string | null };

export type Pull = {
  number: number;
  nodeId: string;
  state: "open" | "closed" | "merged";
  draft: boolean;
  title: string;
  body: string;
  comments: Comment[];
  reviews: Review[];
  threads: Thread[];
  /** The commits that the branch held just before its latest force-pushes. */
  beforeForcePushes: Sha[];
};

export type Review = Comment & {
  state: "approved" | "changes_requested" | "commented" | "dismissed";
  /** GitHub may re-point this to a later head, so a webhook's word is preferred. */
  commit: Sha | null;
};

export type Thread = {
  id: string;
  path: string;
  resolved: boolean;
  outdated: boolean;
  /** As numbered when the thread began. Null for a comment on the whole file. */
  lines: { from: number; to: number; side: "old" | "new" } | null;
  comments: (Comment & { reviewId: number | null; hunk: string })[];
};
