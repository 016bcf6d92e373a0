import type { Sha } from "../git/objects.ts";
import type { Plan } from "../plan/plan.ts";
import type { Feedback } from "./feedback.ts";
import type { IssueText, Login, Remark, Timestamp } from "./issue.ts";

/** What people asked of one run, and what the app must remember having seen. Only `decide` writes it. */
export type Intent = {
  request: Request;
  /** What maintainers and the issue's author had written when the run began. */
  comments: Remark[];
  branch: string;
  planPath: string;
  /** The settings file had problems when the run began, so the plan's folder is not known yet. */
  awaitsSettings: boolean;
  pull: number | null;
  /** The reply to the planner's questions. */
  answer: Remark[] | null;
  rounds: Round[];
  /** Feedback that came during a round, and will make the next. */
  waiting: Feedback[];
  /** Feedback for the implementer, which is answered at the end. */
  notes: Feedback[];
  verdicts: Verdict[];
  /** The approval in force. */
  approval: Approval | null;
  /** How many approvals came into force so far; the latest one's number. */
  approvals: number;
  choices: Choice[];
  stoppedBy: Login | null;
  /** Counts `/plan resume`, so that writes which GitHub refused are tried again. */
  resumes: number;
  /** So many of the run's faults came before the last resume, and no longer hold it up. */
  faultsCleared: number;
  /** As of the last look. Once the branch is merged or deleted, GitHub no longer shows what it held. */
  reached: Reached;
  ending: Ending | null;
  observed: Observed;
};

export type Request = {
  by: Login;
  at: Timestamp;
  /** As it stood at that moment. */
  issue: IssueText;
  label: string;
  /** How many comments the issue had at that moment, if a label's webhook said so. */
  commentCount?: number;
  /** Null if the label started the run. */
  command: { commentId: number; constraints: string } | null;
};

/** Feedback that is handled together: as one revision of the plan, or as one follow-up to the finished code. */
export type Round = { number: number; kind: "revision" | "follow-up"; feedback: Feedback[] };

/** A maintainer's review that approves or requests changes. */
export type Verdict = { reviewId: number; by: Login } & (
  | { kind: "changes-requested" }
  /** `unconfirmed`: found beside a change of the plan, with no webhook yet to say which came first. */
  | { kind: "approved"; planBlob: Sha | null; standing: "counts" | "unconfirmed" | "void" }
);

export type Approval = {
  number: number;
  approvers: Login[];
  commit: Sha;
  planBlob: Sha;
  planText: string;
  plan: Plan;
  /** The base had moved on, so the branch is brought up to date first. */
  behind: boolean;
};

/** A maintainer's way out of a block. `subject` names what it applies to. */
export type Choice = { by: Login; subject: string } & (
  | { kind: "retry"; hint: string; head: Sha; countEarlierWork: boolean }
  | { kind: "skip"; reason: string }
  | { kind: "accept" }
);

export type Ending = Reached & {
  cause: "quit" | "merged" | "pull-closed" | "branch-deleted" | "issue-closed" | "issue-gone" | "label-removed";
  /** Known only for `quit`. */
  by: Login | null;
};

/** How far a run has come. */
export type Reached = {
  /** The tasks and steps that were not verified. Null if no approval was in force. */
  unfinished: string[] | null;
  /** The head, if everything was verified on it. */
  verifiedHead: Sha | null;
};

export type Observed = {
  label: boolean;
  planBlob: Sha | null;
  plannedPaths: string[];
  /** Every commit that was ever on the branch. One that is gone was removed by a person, and never comes back. */
  commits: Sha[];
};
