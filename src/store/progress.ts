import type { IssueKey, IssueRef } from "../run/issue.ts";
import { isBackground } from "../run/keys.ts";
import type { JobProgress, JobState } from "../run/progress.ts";
import type { JobKey } from "../run/result.ts";
import { addUsage, noUsage, type Usage } from "../run/usage.ts";
import { markDue, withIssueLocked } from "./due.ts";
import { readEach } from "./errors.ts";
import { formats } from "./formats.ts";
import { usageIn } from "./history.ts";
import { select, update } from "./rows.ts";
import { StorePart } from "./tables.ts";

export type WatchedJob = JobState & { issueKey: IssueKey; issue: IssueRef; startId: string | null };

/** What the wanted jobs are doing, over all servers. */
export class ProgressStore extends StorePart {
  /** Without those that nobody waits for. */
  async jobs(): Promise<WatchedJob[]> {
    const rows = await this.db
      .selectFrom("jobs")
      .innerJoin("issues", "issues.key", "jobs.issue_key")
      .leftJoin("starts", (join) =>
        join
          .onRef("starts.issue_key", "=", "jobs.issue_key")
          .onRef("job_key", "=", "jobs.key")
          .on("ended_at", "is", null),
      )
      .select(["jobs.key", "jobs.issue_key", "jobs.holder", "jobs.due_at", "progress", "ref", "id", "began_at"])
      .orderBy("starts.position")
      .execute();
    // A start whose server died never ends, so a job can have several.
    const latest = new Map(rows.filter(({ key }) => !isBackground(key)).map((row) => [row.key, row]));
    return readEach([...latest.values()], ({ key, issue_key, holder, due_at, progress, ref, id, began_at }) => ({
      key,
      issueKey: issue_key,
      issue: formats.ref.read(ref, issue_key),
      isRunning: holder !== null,
      since: holder === null ? due_at : (began_at ?? this.clock.now()),
      startId: id,
      reported: progress === null ? null : formats.progress.read(progress, key),
    }));
  }

  /** Over all of the job's starts. */
  async usageOf({ issueKey, key }: WatchedJob): Promise<Usage> {
    const starts = await select(this.db, "starts", { issue_key: issueKey, job_key: key }).execute();
    return starts.map(usageIn).reduce(addUsage, noUsage);
  }

  /** Makes the issue due, so that its status shows them. */
  report(key: IssueKey, reports: Map<JobKey, JobProgress | null>): Promise<void> {
    return withIssueLocked(this.db, key, async (tx) => {
      for (const [job, progress] of reports) {
        await update(tx, "jobs", { key: job }, { progress: progress && formats.progress.write(progress) });
      }
      await markDue(tx, key, this.clock.now());
    });
  }
}
