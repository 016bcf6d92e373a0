import type { Sha, UnsupportedPath } from "../git/objects.ts";
import type { Task, TaskId } from "../plan/plan.ts";
import type { Finding } from "../proof/finding.ts";
import type { ProbeResult, Proof } from "../proof/proof.ts";
import type { CiFailure } from "./ci.ts";
import type { CommandResult } from "./command-result.ts";
import type { Approval, Choice, Ending, Round, Verdict } from "./intent.ts";
import type { Login } from "./issue.ts";
import type { Defect, Job, ProbeJob, VerifyJob } from "./job.ts";
import type {
  Changed,
  FailedAttempt,
  Fault,
  MergeTried,
  Patch,
  Planned,
  PlannerQuestion,
  Reviewed,
  Summarised,
  Surveyed,
  Verified,
} from "./result.ts";
import type { RunRecord } from "./run.ts";
import type { Branch, Snapshot } from "./snapshot.ts";
import type { Blocker } from "./status.ts";

/** All that is known of a run. Everything else is derived from it. */
export type Facts = RunRecord & { snapshot: Snapshot; pageUrl?: string };

/** What follows from the facts. The jobs, the effects and the status are all read off this. */
export type Situation = Facts & {
  stage: Stage;
  /** The finished revisions. */
  revisions: Revision[];
  /** The jobs that may run now. */
  jobs: Job[];
  /** Why work that is due is not being done. */
  pausedBy: Blocker | null;
};

export type Stage =
  | { phase: "planning" }
  | { phase: "asking"; questions: PlannerQuestion[] }
  | { phase: "revising"; round: Round }
  | InReview
  | Implementation
  | { phase: "ended"; ending: Ending };

export type InReview = {
  phase: "in_review";
  /** Why the planner's latest job failed, unless the plan was mended since. */
  plannerFailure: string | null;
  preflight: Verified | Fault | null;
  survey: Surveyed | null;
  surveyFault?: Fault;
};

export type Revision = { round: Round; result: Planned; commit: Sha | null };

export type Implementation = {
  phase: "implementing" | "blocked" | "done";
  approval: Approval;
  /** All is verified on the head, and nothing conflicts. The repository's own CI has no part in that. */
  finished: boolean;
  /** Feedback that the planner is answering. Work goes on meanwhile, but none lands. */
  revising: Round | null;
  /** Those who requested changes before the code was ready. Nothing lands until they withdraw that. */
  objectors: Login[];
  /** Why the base could not be merged in. */
  catchUpRefusal: string | null;
  tasks: { task: Task; work: Work }[];
  followUps: { round: Round; work: Work }[];
  /** Null unless the base must be merged in. */
  merge: { tried: MergeTried; work: Work } | null;
  /** Null unless the repository's own CI fails on the finished head. */
  ci: { failures: CiFailure[]; work: Work } | null;
  verification: LastVerification;
  review: Review;
  /** For each change that is on the branch or counts for a task, in the order in which they landed. */
  shown: Shown[];
  /** Repairs that were committed after the last verification had failed. */
  repairs: Changed[];
  /** Tasks that were dropped from the plan or skipped, and whose code from an earlier approval is still on the branch. */
  leftovers: TaskId[];
  doubts: Doubts[];
  /** Commands that fail on the base too, and that a maintainer excused. */
  excused: string[];
  /** Those that a maintainer has not excused yet. */
  excusable: string[];
  summary: Summarised | null;
  /** Approving reviews that must go before the pull request is ready, or they would count for the code. */
  approvalsToDismiss: { reviewId: number; by: Login; refusal: string | null }[];
};

/** What a maintainer must accept about a commit of the app. `step` shows it, and `runs` are old tests that fail. */
export type Doubts = {
  step: string;
  change: Changed;
  findings: Finding[];
  runs: CommandResult[];
  acceptedBy: Login | null;
};

/** What running things showed about a change. `proof` is null if an earlier release verified it. */
export type Shown = { change: Changed; proof: Proof | null; probes: ProbeResult[]; pending: ProbeJob | null };

export type Review =
  | { state: "off" | "waiting" }
  | { state: "running"; job: Job }
  /** `defects` are the claims that were proven. `acceptedBy` let the run go on without their repair. */
  | { state: "done"; reviewed: Reviewed; defects: Defect[]; repair: Work | null; acceptedBy: Login | null };

/** How far one assignment has come. `subject` is what a maintainer's choice about it refers to. */
export type Work = Progress & {
  subject: string;
  retries: number;
  failed: FailedAttempt[];
  /** What people pushed for the task was verified, and did not pass. */
  failedPush?: Verified;
};

export type Progress =
  | { state: "waiting"; on: TaskId[] }
  | {
      state: "running";
      step: "changing" | "verifying" | "verifying-push" | "landing";
      job: Job;
      /** Once the change is written. `at` orders the queue, and `onHead` verifies the change on the head. */
      queued?: { at: number; patch: Patch; onHead: VerifyJob };
    }
  | {
      state: "verified";
      commit: Sha;
      /** Null if a person did the work. */
      change: Changed | null;
      verified: Verified;
    }
  /** A follow-up that needed replies and no code, or a review's repair that disputes every defect. */
  | { state: "answered"; change: Changed }
  | { state: "blocked"; cause: "attempts" | "removed" | "undone" | "workflow"; earlierWork: boolean }
  /** Of a repair of CI: the model found nothing to change. */
  | { state: "blocked"; cause: "declined"; earlierWork: boolean; change: Changed }
  | { state: "blocked"; cause: NotStarted; earlierWork: boolean }
  | { state: "blocked"; cause: "unsupported"; earlierWork: boolean; paths: UnsupportedPath[] }
  | { state: "skipped"; by: Login; reason: string; through: TaskId | null };

/** Why a repair of CI or a merge waits for a maintainer to ask for it. `spent`: the run has had its share. */
export type NotStarted = "spent" | "binary" | "fails-on-base" | "turned-off" | "pushed";

/** The app only offers this work, so it holds nothing up. */
export function isOffer(work: Work): boolean {
  return work.state === "blocked" && ["fails-on-base", "turned-off", "pushed"].includes(work.cause);
}

export type WorkIn<State extends Work["state"]> = Extract<Work, { state: State }>;

export type LastVerification =
  | { state: "waiting" }
  | { state: "running"; job: Job }
  | { state: "passed"; verified: Verified }
  | { state: "repairing"; verified: Verified; work: WorkIn<"running"> }
  | { state: "unrepaired"; verified: Verified; work: Work }
  | { state: "fails-on-base"; verified: Verified; failures: CommandResult[] }
  /** A person's push to the finished work failed. The app does not rewrite their work unasked. */
  | { state: "failed"; verified: Verified };

export function isImplementation(stage: Stage): stage is Implementation {
  return "tasks" in stage;
}

/** The names by which checks, commands and buttons refer to the steps that are not tasks. */
export const VERIFICATION = "Verification";
export const FOLLOW_UP = "Follow-up";
export const CI = "CI";
export const CONFLICT = "Conflict";

export const MAX_ATTEMPTS = 3;

export function attemptsSpent(failed: readonly FailedAttempt[]): number {
  return failed.filter(spendsAttempt).length;
}

export function spendsAttempt({ overtaken, failure }: FailedAttempt): boolean {
  return !overtaken && failure.kind !== "doubts";
}

export function isSettled(work: Work): boolean {
  return work.state === "verified" || work.state === "answered" || work.state === "skipped";
}

/** The repair of the review's defects, if it has failed and waits for a maintainer. */
export function unrepairedDefects({ review }: Implementation): Work | null {
  return review.state === "done" && review.repair?.state === "blocked" && !review.acceptedBy ? review.repair : null;
}

export type NamedWork = { name: string; work: Work };

/** What commands and messages can refer to. Of the follow-ups, only the latest can still be open. */
export function namedWork({ tasks, followUps, merge, ci }: Implementation): NamedWork[] {
  return [
    ...tasks.map(({ task, work }) => ({ name: task.id, work })),
    ...followUps.slice(-1).map(({ work }) => ({ name: FOLLOW_UP, work })),
    ...(merge ? [{ name: CONFLICT, work: merge.work }] : []),
    ...(ci ? [{ name: CI, work: ci.work }] : []),
  ];
}

/** The facts of a run whose plan is approved. */
export type Approved = Facts & { approval: Approval; branch: Branch };

export function choicesAbout<Kind extends Choice["kind"]>(
  { run }: Facts,
  subject: string,
  kind: Kind,
): Extract<Choice, { kind: Kind }>[] {
  return run.intent.choices.filter(
    (choice): choice is Extract<Choice, { kind: Kind }> => choice.kind === kind && choice.subject === subject,
  );
}

export function objectorsOf(facts: Facts): Login[] {
  return latestVerdicts(facts).flatMap(({ kind, by }) => (kind === "changes-requested" ? by : []));
}

export function approversOf(facts: Facts, standing: "counts" | "unconfirmed" = "counts"): Login[] {
  return latestVerdicts(facts)
    .filter((verdict) => verdict.kind === "approved" && verdict.standing === standing)
    .map(({ by }) => by);
}

/** As on GitHub: a person's latest verdict replaces their earlier ones, even once it is dismissed. */
function latestVerdicts({ run, snapshot }: Facts): Verdict[] {
  const inOrder = run.intent.verdicts.toSorted((a, b) => a.reviewId - b.reviewId);
  const latest = new Map(inOrder.map((verdict) => [verdict.by, verdict]));
  const dismissed = snapshot.pull?.reviews.filter(({ state }) => state === "dismissed").map(({ id }) => id) ?? [];
  return [...latest.values()].filter(({ reviewId }) => !dismissed.includes(reviewId));
}
