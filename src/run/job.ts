import type { Settings } from "../config/settings.ts";
import type { Sha } from "../git/objects.ts";
import type { PlannedFile, Task, TaskId } from "../plan/plan.ts";
import type { CommandResult } from "./command-result.ts";
import type { Feedback } from "./feedback.ts";
import type { Request } from "./intent.ts";
import type { IssueRef, IssueText, Remark } from "./issue.ts";
import type { FailedAttempt, JobKey, Patch, PlannerQuestion } from "./result.ts";

export type Job = PlanJob | SurveyJob | ChangeJob | VerifyJob | LandJob | CatchUpJob | SummariseJob | SuggestJob;

/** Writes the first draft, or a revision, as a patch. */
export type PlanJob = {
  kind: "plan";
  key: JobKey;
  commit: Sha;
  /** Where the repository's rules are read, if `commit` is not on the base. */
  base?: Sha;
  planPath: string;
  issueNumber: number;
  request: Request;
  comments: Remark[];
  clarification: { questions: PlannerQuestion[]; answer: Remark[] } | null;
  /** Null for the first draft. `text` is null if the plan file is missing or unreadable. */
  revision: { text: string | null; feedback: Feedback[]; verifiedTasks: string[] } | null;
};

/** Looks up in git what a reviewer should know about the planned files. */
export type SurveyJob = { kind: "survey"; key: JobKey; commit: Sha; files: PlannedFile[] };

/** What the implementer is asked to do. */
export type Assignment =
  | { kind: "task"; task: Task }
  | { kind: "repair"; runs: CommandResult[] }
  | { kind: "follow-up"; feedback: Feedback[] };

/** One attempt at an assignment, as a patch. */
export type ChangeJob = {
  kind: "change";
  key: JobKey;
  /** Names the work across attempts, retries and approvals; copied to the result. */
  subject: string;
  commit: Sha;
  /** Where the repository's rules are read, if `commit` is not on the base. */
  base?: Sha;
  planPath: string;
  planText: string;
  assignment: Assignment;
  files: PlannedFile[];
  commands: string[];
  notes: Feedback[];
  memory: string[];
  hint: Remark | null;
  /** From 1 to 3. */
  attempt: number;
  earlier: FailedAttempt[];
  /** Whether to go on from the last attempt's patch or start from a clean tree. */
  continues: boolean;
};

/** Runs commands on a clean checkout of a commit, with a patch if there is one. */
export type VerifyJob = {
  kind: "verify";
  key: JobKey;
  commit: Sha;
  patch: Patch | null;
  commands: string[];
  /** Also find out whether the patch's tests fail without its other changes. */
  testTheTests: boolean;
  /** Run nothing unless one of `pushes` changed one of `files`, and those still differ from `base`. */
  byHand: {
    subject: string;
    taskId: TaskId;
    files: PlannedFile[];
    pushes: { commit: Sha; parent: Sha }[];
    base: Sha;
  } | null;
};

/** Makes one commit and moves the branch to it. */
export type LandJob = {
  kind: "land";
  key: JobKey;
  change: { kind: "patch"; patch: Patch } | { kind: "removal"; id: string; path: string };
  onto: Sha;
  createsBranch: boolean;
  message: string;
  /** For code, the tree that passed. Nothing else is committed. */
  verifiedTree: Sha | null;
};

/** Has GitHub merge the base into the branch. */
export type CatchUpJob = { kind: "catch-up"; key: JobKey; baseBranch: string };

export type SummariseJob = { kind: "summarise"; key: JobKey; planText: string; record: WorkRecord[] };

/** What happened to one assignment, for the model that writes the summary. */
export type WorkRecord = { title: string; outcome: string; failed: FailedAttempt[]; notes: string[]; diff: string };

export type SuggestJob = { kind: "suggest"; key: JobKey; commit: Sha; issue: IssueText };

/** A job with all that a worker needs to do it. `branch` is null before any run. */
export type Order = {
  job: Job;
  issue: IssueRef;
  run: number;
  branch: string | null;
  pull: number | null;
  settings: Settings;
};
