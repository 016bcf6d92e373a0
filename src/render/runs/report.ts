import type { TranscriptEntry } from "../../agent/transcript.ts";
import type { PastStart, RunHistory } from "../../run/history.ts";
import type { Usage } from "../../run/usage.ts";
import { runId } from "./find-run.ts";
import { type Deed, whatPeopleDid } from "./people.ts";
import { type State, stateOf } from "./state.ts";

// These types are what `--json` prints. Times are ISO 8601.

export type RunSummary = {
  id: string;
  repository: string;
  issue: number;
  run: number;
  title: string | null;
  state: State;
  pull: number | null;
  tokens: Usage;
  startedAt: string;
};

export type RunReport = RunSummary & { branch: string | null; people: Deed[]; jobs: JobReport[] };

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
