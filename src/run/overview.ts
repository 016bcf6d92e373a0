import { oneLine } from "../text/printable.ts";
import type { Intent } from "./intent.ts";
import type { IssueRef } from "./issue.ts";
import type { Run, RunHistory } from "./run.ts";
import type { Status } from "./status.ts";
import { tokensOf } from "./usage.ts";

export type RunState = Exclude<Status["phase"], "revising"> | "suggestion" | "stopped";

export function stateOf({ intent, status, wanted }: Pick<RunHistory, "intent" | "status" | "wanted">): RunState {
  if (!intent) return "suggestion";
  if (!status) return stateBeforeFirstPass(intent, wanted.length > 0);
  if (status.idle) return status.blockers[0]?.kind === "stopped" ? "stopped" : "blocked";
  return status.phase === "revising" ? "planning" : status.phase;
}

/** For a run that has just begun, and for one that a version without a stored status left. */
function stateBeforeFirstPass({ ending, stoppedBy, approval, reached, pull }: Intent, hasJobs: boolean): RunState {
  if (ending || stoppedBy) return ending ? "ended" : "stopped";
  if (approval) return hasJobs ? "implementing" : reached.verifiedHead ? "done" : "blocked";
  return pull === null ? "planning" : "in_review";
}

/** One line of the list of runs. */
export type Overview = {
  repositoryId: number;
  /** As `owner/name`. */
  repository: string;
  issue: number;
  run: number;
  pull: number | null;
  title: string;
  headline: string;
  state: RunState;
  urgency: number;
  startedAt: number;
  approved: boolean;
  merged: boolean;
  /** It ended without a merge. */
  closed: boolean;
  /** Those that a model has finished with, verified or not. */
  tasks: number;
  /** How many of them were verified at the first attempt. */
  firstAttempts: number;
  tokens: number;
  dollars: number | null;
};

/** The list's order: what cannot go on without a person, what waits for its merge, what is at work, and the rest. */
export const urgencies = { waiting: 3, ready: 2, working: 1, ended: 0 };

const groups: Record<RunState, keyof typeof urgencies> = {
  asking: "waiting",
  in_review: "waiting",
  blocked: "waiting",
  stopped: "waiting",
  done: "ready",
  planning: "working",
  implementing: "working",
  suggestion: "ended",
  ended: "ended",
};

export function overviewOf(
  ref: IssueRef,
  { number, intent, usage }: Pick<Run, "number" | "intent" | "usage">,
  status: Status | null,
): Overview {
  const state = stateOf({ intent, status, wanted: [] });
  const tasks = (status?.steps ?? []).filter(
    ({ kind, state, attempts }) => kind === "task" && attempts > 0 && !["running", "waiting", "paused"].includes(state),
  );
  const merged = intent.ending?.cause === "merged";
  return {
    repositoryId: ref.repositoryId,
    repository: `${ref.owner}/${ref.repo}`,
    issue: ref.number,
    run: number,
    pull: intent.pull,
    title: oneLine(intent.request.issue.title),
    headline: oneLine(status?.title ?? ""),
    state,
    urgency: urgencies[groups[state]],
    startedAt: Date.parse(intent.request.at),
    approved: intent.approvals > 0,
    merged,
    closed: intent.ending !== null && !merged,
    tasks: tasks.length,
    firstAttempts: tasks.filter(({ state, attempts }) => state === "verified" && attempts === 1).length,
    tokens: tokensOf(usage),
    dollars: usage.dollars ?? null,
  };
}

/** Of a run's page, from the server's root. */
export function pagePath({ repository, issue, run }: Pick<Overview, "repository" | "issue" | "run">): string {
  return `runs/${repository}/${issue}/${run}`;
}
