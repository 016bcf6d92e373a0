import type { TranscriptEntry } from "../../agent/transcript.ts";
import type { PastStart, RunHistory } from "../../run/history.ts";
import type { Intent } from "../../run/intent.ts";
import type { Status } from "../../run/status.ts";
import type { Usage } from "../../run/usage.ts";
import { runId } from "./find-run.ts";
import { type PersonsAction, whatPeopleDid } from "./people.ts";

// These types are what `--json` prints. Times are ISO 8601.

export type RunState = Exclude<Status["phase"], "revising"> | "suggestion" | "stopped";

export type RunSummary = {
  id: string;
  repository: string;
  issue: number;
  run: number;
  title: string | null;
  state: RunState;
  pull: number | null;
  tokens: Usage;
  startedAt: string;
};

export type RunReport = RunSummary & { branch: string | null; people: PersonsAction[]; jobs: JobReport[] };

/** One start of a job. `key` is the job's name in the server's log. */
export type JobReport = {
  number: number;
  key: string;
  kind: string;
  title: string;
  outcome: string;
  startedAt: string;
  seconds: number | null;
  tokens: Usage;
};

export type JobTranscript = JobReport & { transcript: TranscriptEntry[] };

export function stateOf({ intent, status, wanted }: RunHistory): RunState {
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

export function summariseRun(history: RunHistory): RunSummary {
  const { issue, number, pull, intent, starts } = history;
  const { input, cached, output } = history.usage;
  return {
    id: runId(history),
    repository: `${issue.owner}/${issue.repo}`,
    issue: issue.number,
    run: number,
    title: intent?.request.issue.title ?? null,
    state: stateOf(history),
    pull,
    tokens: { input, cached, output },
    startedAt: new Date(intent?.request.at ?? starts[0]?.beganAt ?? 0).toISOString(),
  };
}

export function reportRun(history: RunHistory): RunReport {
  return {
    ...summariseRun(history),
    branch: history.intent?.branch ?? null,
    people: whatPeopleDid(history),
    jobs: history.starts.map((start) => reportJob(history, start)),
  };
}

export function reportJob({ starts, wanted }: RunHistory, start: PastStart): JobReport {
  const { key, kind, title, beganAt, ending, usage } = start;
  const mayBeRunning = wanted.some((job) => job.key === key) && starts.findLast((each) => each.key === key) === start;
  return {
    number: starts.indexOf(start) + 1,
    key,
    kind,
    title,
    outcome: ending?.outcome ?? (mayBeRunning ? "running" : "cut off"),
    startedAt: new Date(beganAt).toISOString(),
    seconds: ending && (ending.at - beganAt) / 1000,
    tokens: usage,
  };
}
