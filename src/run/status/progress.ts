import { paragraphs, sentences, type Text, t } from "../../text/rich-text.ts";
import { clockTime, figure, money } from "../../text/wording.ts";
import type { Job } from "../job.ts";
import type { JobProgress } from "../progress.ts";
import type { Result } from "../result.ts";
import type { Situation } from "../situation.ts";
import type { Status, Step } from "../status.ts";
import { addUsage, type JobUsage, noUsage, subtractUsage, tokensOf, type Usage } from "../usage.ts";

type Reported = JobProgress & { job: Job; taskId: string | null };

function reportsOf({ run, jobs }: Situation): Reported[] {
  return jobs.flatMap((job) => {
    const progress = run.progress?.find(({ key }) => key === job.key);
    const isEarly = job.kind === "verify" && job.under !== undefined;
    return progress && !isEarly ? { ...progress, job, taskId: taskOf(job, run.results) } : [];
  });
}

/** The task that a job works for, if any. */
export function taskOf(job: Job, results: Result[]): string | null {
  if (job.kind === "change") return job.assignment.kind === "task" ? job.assignment.task.id : null;
  if (job.kind === "verify" && job.byHand) return job.byHand.taskId;
  const patch = "patch" in job ? job.patch : job.kind === "land" && "patch" in job.change ? job.change.patch : null;
  const change = results.find(({ key, kind }) => key === patch?.id && kind === "changed");
  return change?.kind === "changed" ? change.taskId : null;
}

/** A task's own check says what its job is doing. */
export function withProgress(situation: Situation, steps: Step[]): Step[] {
  const reports = reportsOf(situation);
  return steps.map((step) => {
    const report = reports.find(({ taskId }) => taskId === step.id);
    if (!report || step.state !== "running") return step;
    const details = [...paragraphs(describe(report)), ...step.details];
    if (report.doing === null) return { ...step, state: "waiting", label: "Waiting for a worker", details };
    return { ...step, activity: report.doing, details };
  });
}

/** The same for the jobs that have no check of their own. */
export function otherProgress(situation: Situation): Text[] {
  return reportsOf(situation).flatMap((report) => (report.taskId === null ? [describe(report)] : []));
}

const actors: Partial<Record<Job["kind"], string>> = { plan: "planner", change: "agent", review: "reviewer" };

function describe({ job, doing, since, usage }: Reported): Text {
  if (!doing) return t`Waiting for a worker since ${clockTime(since)}: the server is busy with other jobs.`;
  return sentences(
    t`Since ${clockTime(since)}, the ${actors[job.kind] ?? "app"} is ${doing}.`,
    tokensOf(usage) > 0 && t`It has spent ${describeSpent(usage)}.`,
  );
}

export function describeSpent(usage: Usage): string {
  return `${figure(tokensOf(usage))} tokens${usage.dollars === undefined ? "" : `, an estimated ${money(usage.dollars)}`}`;
}

export function usageOf(situation: Situation): Pick<Status, "usage" | "runningUsage"> {
  const { run, jobs } = situation;
  const { byJob = [], ...total } = run.usage;
  const isRunning = ({ key }: JobUsage): boolean => jobs.some((job) => job.key === key);
  const running = byJob.filter(isRunning);
  const runningUsage = reportsOf(situation).flatMap(({ job, usage }) => {
    const title = running.find(({ key }) => key === job.key)?.title;
    return title === undefined ? [] : { ...usage, title: `${title} (so far)` };
  });
  return {
    usage: {
      ...subtractUsage(total, running.reduce(addUsage, noUsage)),
      byJob: byJob.filter((job) => !isRunning(job)),
    },
    ...(runningUsage.length > 0 && { runningUsage }),
  };
}
