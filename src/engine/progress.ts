import { isDeepStrictEqual } from "node:util";
import { describeActivity } from "../render/jobs.ts";
import type { IssueKey } from "../run/issue.ts";
import { type JobProgress, jobsToReport, REPORT_EVERY_MS } from "../run/progress.ts";
import type { JobKey } from "../run/result.ts";
import type { WatchedJob } from "../store/progress.ts";
import type { Ports } from "./ports.ts";

/** Enough to reach the latest call behind the results of a whole batch. */
const LATEST_ROWS = 12;

/** Stores what slow and waiting jobs are doing, where that is due and the forge has room. Gives the issues concerned. */
export async function reportProgress(ports: Ports): Promise<IssueKey[]> {
  const { store, clock } = ports;
  const all = await store.progress.jobs();
  const reported: IssueKey[] = [];
  for (const key of new Set(all.map(({ issueKey }) => issueKey))) {
    const ofIssue = all.filter(({ issueKey }) => issueKey === key);
    const due = jobsToReport(ofIssue, clock.now());
    const news = new Map<JobKey, JobProgress | null>();
    for (const job of due) {
      const progress = await progressOf(ports, job);
      const [was, is] = [job.reported, progress].map((each) => each && { ...each, reportedAt: 0 });
      if (!isDeepStrictEqual(was, is)) news.set(job.key, progress);
    }
    if (!due[0] || news.size === 0) continue;
    // Whatever keeps the forge from opening is met by the issue's passes too, which report it.
    const forge = await ports.openForge(due[0].issue, async () => {}).catch(() => null);
    if (!(await forge?.hasRoom())) continue;
    await store.progress.report(key, news);
    reported.push(key);
  }
  return reported;
}

/** Null for a job that has only just found its worker. */
async function progressOf({ store, clock }: Ports, job: WatchedJob): Promise<JobProgress | null> {
  const { isRunning, since, startId } = job;
  const reportedAt = clock.now();
  if (isRunning && reportedAt - since < REPORT_EVERY_MS) return null;
  const usage = await store.progress.usageOf(job);
  if (!isRunning) return { reportedAt, since, doing: null, usage };
  const entries = startId === null ? [] : await store.reader.latestEntries(startId, LATEST_ROWS);
  return { reportedAt, since: entries.at(-1)?.at ?? since, doing: describeActivity(entries), usage };
}
