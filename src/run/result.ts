import type { Sha, UnsupportedPath } from "../git/objects.ts";
import type { PlanChange } from "../plan/compare-plans.ts";
import type { TaskId } from "../plan/plan.ts";
import type { Finding } from "../proof/finding.ts";
import type { CommandResult } from "./command-result.ts";
import type { Reply } from "./feedback.ts";

/** What a job produced. Only `work` appends results, and none is ever changed. */
export type Result = { key: JobKey } & Outcome;

export type Outcome =
  | Planned
  | { kind: "asked"; questions: PlannerQuestion[] }
  | Surveyed
  | Changed
  | Unsupported
  | Verified
  /** The patch does not apply to the commit that it was to be verified on or land on. */
  | { kind: "conflict"; change: string; paths: string[] }
  /** A check of work by hand found none. */
  | { kind: "untouched" }
  | Committed
  | { kind: "landed"; commit: Sha }
  | { kind: "caught-up"; commit: Sha | null; refusal: string | null }
  | Summarised
  | { kind: "suggested"; reason: string | null }
  | Fault;

export type ResultOf<Kind extends Result["kind"]> = Extract<Result, { kind: Kind }>;

export type PlannerQuestion = { text: string; choices: string[] };

export type Planned = {
  kind: "planned";
  /** Null if the plan stays as it is. */
  patch: Patch | null;
  replies: Reply[];
  changes: PlanChange[];
  /** Why the planner did not finish. A first draft then holds its best try; a revision holds nothing. */
  failure: string | null;
  /** Of a first draft: whether the planner's first submission had no error. */
  validAtOnce?: boolean;
};

export type Surveyed = {
  kind: "surveyed";
  owners: { users: string[]; teams: string[] };
  /** Planned paths that lie in a submodule, or that Git LFS stores. */
  unsupported: { path: string; reason: "submodule" | "lfs" }[];
  /** What the repository uses that a checkout here lacks. */
  lacks: ("submodule" | "lfs")[];
  /** The repository names an image, and the server's sandbox takes none. */
  ignoresImage?: boolean;
};

export type Changed = {
  kind: "changed";
  subject: string;
  assignment: "task" | "repair" | "follow-up";
  taskId: TaskId | null;
  patch: Patch;
  /** The part of `patch` that the task's Setup made. */
  setupPatch: Patch | null;
  /** The model's own account. It is shown, and proves nothing. */
  summary: string;
  /** Why the model did not finish. */
  gaveUp: string | null;
  findings: Finding[];
  /** The model's reasons for changing unlisted files. */
  reasons: { path: string; reason: string }[];
  replies: Reply[];
  memory: string[];
  /** The keys of the reviewers' notes that the model was given. */
  notes: string[];
  paths: string[];
  lines: number;
  diff: string;
};

/** The task lists files that no commit of the app can change, so no model was called. */
export type Unsupported = { kind: "unsupported"; paths: UnsupportedPath[] };

export type Verified = {
  kind: "verified";
  commit: Sha;
  change: string | null;
  /** Set when this verifies a task that a person did by hand. */
  subject: string | null;
  tree: Sha;
  runs: CommandResult[];
  /** Commands that passed only when they were run again. */
  flaky: string[];
  withoutChange: "fails" | "passes" | null;
};

/** Stored before the branch moves, so that a commit of the app is always known as one. It does not end its job. */
export type Committed = { kind: "committed"; change: string; onto: Sha; commit: Sha };

export type Summarised = {
  kind: "summarised";
  issues: string[];
  nextSteps: { priority: "P1" | "P2" | "P3"; text: string }[];
  failure: string | null;
};

/** The job could not be done, through no fault of the task. It spends no attempt, and waits for `/plan resume`. */
export type Fault = { kind: "fault"; message: string; command: CommandResult | null };

export type Failure =
  | { kind: "gave-up"; reason: string }
  | { kind: "findings"; findings: Finding[] }
  | { kind: "commands"; runs: CommandResult[] }
  | { kind: "conflict"; paths: string[] };

export type FailedAttempt = {
  change: Changed;
  failure: Failure;
  /** It had passed, and failed only on a newer head. That spends no attempt. */
  overtaken: boolean;
};

/** A digest of the inputs that make a job this job. The rest, such as the head it starts from, may drift while it runs. */
export type JobKey = string;

/** A stored patch, and the commit that it was made for. */
export type Patch = { id: string; base: Sha };
