import type { TranscriptEntry } from "../../agent/transcript.ts";
import type { Feedback } from "../../run/feedback.ts";
import type { Choice, Intent } from "../../run/intent.ts";
import type { Login } from "../../run/issue.ts";
import { type RunState, stateOf } from "../../run/overview.ts";
import type { Result } from "../../run/result.ts";
import type { PastStart, RunHistory, RunName } from "../../run/run.ts";
import type { Usage } from "../../run/usage.ts";

// These types are what `--json` prints. Times are ISO 8601.

export type RunSummary = {
  id: string;
  repository: string;
  issue: number;
  run: number;
  title: string | null;
  state: RunState;
  pull: number | null;
  tokens: Usage;
  dollars?: number;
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
  dollars?: number;
};

export type JobTranscript = JobReport & { transcript: TranscriptEntry[] };

export function summariseRun(history: RunHistory): RunSummary {
  const { issue, number, pull, intent, starts } = history;
  return {
    id: runId(history),
    repository: `${issue.owner}/${issue.repo}`,
    issue: issue.number,
    run: number,
    title: intent?.request.issue.title ?? null,
    state: stateOf(history),
    pull,
    ...spent(history.usage),
    startedAt: new Date(intent?.request.at ?? starts[0]?.beganAt ?? 0).toISOString(),
  };
}

function spent({ input, cached, output, dollars }: Usage): Pick<RunSummary, "tokens" | "dollars"> {
  return { tokens: { input, cached, output }, ...(dollars !== undefined && { dollars }) };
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
    ...spent(usage),
  };
}

/** `by` is null where the store does not say who. `text` is the person's own. */
export type PersonsAction = { by: Login | null; did: string; text: string | null };

/** The store keeps no times for these, so they come in the order of a run's stages. */
export function whatPeopleDid({ intent, results }: RunHistory): PersonsAction[] {
  if (!intent) return [];
  const { request, answer, waiting, notes, verdicts, choices, resumes, stoppedBy, ending } = intent;
  return [
    action(request.by, `started the run with ${request.command ? "/plan" : "the label"}`, request.command?.constraints),
    ...(answer ?? []).map(({ by, text }) => action(by, "answered the planner", text)),
    ...inRounds(intent, "revision"),
    ...verdicts.map(({ by, kind }) => action(by, kind === "approved" ? "approved the plan" : "requested changes")),
    ...notes.map(said("left a note")),
    ...choices.map((choice) => chose(choice, nameOf(choice, results))),
    ...inRounds(intent, "follow-up"),
    ...waiting.map(said("gave feedback that is waiting")),
    ...(resumes > 0 ? [action(null, `resumed the run${resumes > 1 ? ` ${resumes} times` : ""}`)] : []),
    ...(stoppedBy ? [action(stoppedBy, "stopped the run")] : []),
    ...(ending ? [action(ending.by, `ended the run (${ending.cause})`)] : []),
  ];
}

function action(by: Login | null, did: string, text?: string): PersonsAction {
  return { by, did, text: text || null };
}

function said(did: string): (feedback: Feedback) => PersonsAction {
  return ({ by, text }) => action(by, did, text);
}

function inRounds({ rounds }: Intent, kind: "revision" | "follow-up"): PersonsAction[] {
  const ofKind = rounds.filter((round) => round.kind === kind);
  return ofKind.flatMap(({ feedback }, index) => feedback.map(said(`gave feedback for ${kind} ${index + 1}`)));
}

function chose(choice: Choice, name: string): PersonsAction {
  if (choice.kind === "retry") return action(choice.by, `retried ${name}`, choice.hint);
  if (choice.kind === "skip") return action(choice.by, `skipped ${name}`, choice.reason);
  return action(choice.by, `accepted ${name}`);
}

/** A choice's subject is that of its work, after the number of an approval. */
function nameOf({ subject }: Choice, results: Result[]): string {
  const changes = results.filter((result) => result.kind === "changed");
  const change = changes.find((each) => subject.endsWith(`:${each.subject}`));
  return change ? (change.taskId ?? `a ${change.assignment}`) : "a step";
}

export function runId({ issue, number }: RunName): string {
  return `${issue.owner}/${issue.repo}#${issue.number}/${number}`;
}

export type Found = { kind: "found"; name: RunName } | { kind: "malformed" | "missing"; problem: string };

const syntax = /^(?:(?<repository>[\w.-]+\/[\w.-]+)#|#?)(?<subject>\d+)(?:\/(?<run>\d+))?$/;

/** An issue's number alone means its latest run. `names` are in the order of their numbers. */
export function findRun(names: RunName[], given: string): Found {
  const wanted = syntax.exec(given)?.groups;
  if (!wanted) {
    const problem = `"${given}" does not name a run. Give one as listed, such as owner/repo#12/1, or the number of its issue or pull request.`;
    return { kind: "malformed", problem };
  }
  const { repository, subject, run } = wanted;
  const matches = names.filter(
    ({ issue, number, pull }) =>
      (!repository || repository.toLowerCase() === `${issue.owner}/${issue.repo}`.toLowerCase()) &&
      [issue.number, pull].includes(Number(subject)) &&
      (!run || Number(run) === number),
  );
  const [name, ...others] = new Map(matches.map((match) => [match.issue.repositoryId, match])).values();
  if (!name) return { kind: "missing", problem: `There is no run ${given}. \`planfirst runs\` lists them.` };
  if (others.length === 0) return { kind: "found", name };
  const choices = [name, ...others].map(runId).join(", ");
  return { kind: "malformed", problem: `${given} is in several repositories. Choose one: ${choices}.` };
}
