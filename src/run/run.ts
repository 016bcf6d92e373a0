import { z } from "zod";
import type { Sha } from "../git/objects.ts";
import { type Intent, requestSchema } from "./intent.ts";
import { type IssueRef, issueTextSchema } from "./issue.ts";
import type { Job } from "./job.ts";
import { knownSchema } from "./known.ts";
import { noticeSchema } from "./notice.ts";
import type { JobProgress } from "./progress.ts";
import type { Fault, JobKey, Result, ResultOf } from "./result.ts";
import type { Status } from "./status.ts";
import type { RunUsage, Usage } from "./usage.ts";

/** One try at one issue, with its own branch and pull request. Runs of an issue are numbered from 1. */
export type Run = {
  number: number;
  intent: Intent;
  results: Result[];
  usage: RunUsage;
  delays?: Delay[];
  progress?: (JobProgress & { key: JobKey })[];
};

/** The plan file as a pass first saw it. */
export type PlanVersion = z.infer<typeof planVersionSchema>;
export const planVersionSchema = z.object({ commit: z.string(), at: z.number(), text: z.string() });

/** What holds up a job that is still wanted: an `outage` of its model, or a `warning` of its own. */
export type Delay = z.infer<typeof delaySchema>;
export const delaySchema = z.object({ kind: z.enum(["outage", "warning"]), since: z.number(), text: z.string() });

/** Jobs that precede every run, and their results, are filed under this run number. */
export const BEFORE_ANY_RUN = 0;

/** A write that GitHub has refused `tries` times. `what` follows "refused to". `retryAt` is null once the app gives up. */
export type RefusedWrite = z.infer<typeof refusedWriteSchema>;
const refusedWriteSchema = z.object({
  key: z.string(),
  what: z.string(),
  reason: z.string(),
  tries: z.number(),
  retryAt: z.number().nullable(),
});

/** What is kept about an issue across its runs. Only `decide` writes it. */
export type Inbox = z.infer<typeof inboxSchema>;
export const inboxSchema = z.object({
  /** Keys of the inputs that were absorbed. */
  seen: z.string().array(),
  notices: noticeSchema.array(),
  /** The latest labelling that was dealt with. `awaitsWebhook`: a sweep found it, and its webhook may still come. */
  label: z.object({ by: z.string(), at: z.string(), awaitsWebhook: z.boolean() }).nullable(),
  /** Becomes a run once the run before it has ended and been cleaned up. */
  next: requestSchema.nullable(),
  /** A new issue for which the label may be worth proposing. */
  newIssue: issueTextSchema.nullable(),
  known: knownSchema.optional(),
  refused: refusedWriteSchema.array().optional(),
  /** Shown until a maintainer next does something. */
  lostWebhooks: z.object({ name: z.string(), at: z.string() }).array().optional(),
});

export const emptyInbox: Inbox = { seen: [], notices: [], label: null, next: null, newIssue: null };

/** The one-off writes that were made, by key: null if GitHub took it, else GitHub's reason for refusing. */
export type EffectsDone = ReadonlyMap<string, string | null>;

/** All that the store knows of one issue. */
export type IssueRecord = {
  ref: IssueRef;
  inbox: Inbox;
  /** The latest run. */
  run: Run | null;
  earlyResults: Result[];
  effectsDone: EffectsDone;
};

export type RunRecord = IssueRecord & { run: Run };

export function hasRun<R extends IssueRecord>(record: R): record is R & { run: Run } {
  return record.run !== null;
}

export function undoneWrites({ inbox }: IssueRecord): RefusedWrite[] {
  return (inbox.refused ?? []).filter(({ retryAt }) => retryAt === null);
}

export function hasLiveRun<R extends IssueRecord>(record: R): record is R & { run: Run } {
  return record.run !== null && record.run.intent.ending === null;
}

/** The start of the key of each try at marking the pull request ready. A run gets ready once for each approval. */
export function readyKey(run: Run, approvalNumber: number): string {
  return `${run.number}:ready:${approvalNumber}:`;
}

/** From then on, reviews are about the code. */
export function wasMarkedReady({ run, effectsDone }: RunRecord, approvalNumber = run.intent.approval?.number): boolean {
  if (approvalNumber === undefined) return false;
  return [...effectsDone].some(([key, refusal]) => refusal === null && key.startsWith(readyKey(run, approvalNumber)));
}

export function resultsOf<Kind extends Result["kind"]>(run: Pick<Run, "results">, kind: Kind): ResultOf<Kind>[] {
  return run.results.filter((result): result is ResultOf<Kind> => result.kind === kind);
}

export function resultOf<Kind extends Result["kind"]>(run: Run, key: JobKey, kind: Kind): ResultOf<Kind> | undefined {
  return resultsOf(run, kind).find((result) => result.key === key);
}

/** The job's fault, unless a maintainer has resumed the run since. */
export function faultOf(run: Run, key: JobKey): Fault | undefined {
  return resultsOf(run, "fault")
    .slice(run.intent.faultsCleared)
    .find((fault) => fault.key === key);
}

/** By the app's own record. A commit's author or trailer can be forged. */
export function isAppsCommit(run: Run, commit: Sha): boolean {
  return run.results.some((made) => (made.kind === "committed" || made.kind === "caught-up") && made.commit === commit);
}

/** The paths that the repository's other plans are warned of. */
export function plannedPaths({ run }: IssueRecord): string[] {
  return run && !run.intent.ending && run.intent.pull !== null ? run.intent.observed.plannedPaths : [];
}

export type RunName = { issue: IssueRef; number: number; pull: number | null };

/** What the store alone can tell of a run, without asking GitHub. */
export type RunHistory = RunName & {
  /** Null for the jobs that came before any run. */
  intent: Intent | null;
  /** Null until a pass has stored one. */
  status: Status | null;
  /** The jobs that are running or waiting. */
  wanted: Job[];
  results: Result[];
  starts: PastStart[];
  usage: Usage;
};

/** One start of a job. Times are milliseconds since 1970. */
export type PastStart = {
  id: string;
  key: JobKey;
  kind: Job["kind"];
  title: string;
  beganAt: number;
  /** Null while it runs, and for good if its server died. */
  ending: { at: number; outcome: string } | null;
  usage: Usage;
};
