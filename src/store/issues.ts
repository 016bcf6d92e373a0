import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Intent } from "../run/intent.ts";
import type { IssueKey, IssueRef } from "../run/issue.ts";
import { indexOfPlans, type OpenPlan } from "../run/overlap.ts";
import { BEFORE_ANY_RUN, type IssueRecord, type Run } from "../run/run.ts";
import type { Status } from "../run/status.ts";
import { type BeginResult, markDue, notYet, OVERDUE_BATCH } from "./due.ts";
import { type OnUnreadable, readEach } from "./errors.ts";
import { formats } from "./formats.ts";
import { readUsage } from "./history.ts";
import { readResults } from "./jobs.ts";
import { Pass } from "./pass.ts";
import { readConsistently, select } from "./rows.ts";
import { type Db, StorePart, type Tables } from "./tables.ts";
import { TimerStore } from "./timers.ts";

export type LiveRun = { issue: IssueRef; number: number; intent: Intent };

/** What `decide` keeps about each issue and its runs. It is changed through a `Pass`. */
export class IssueStore extends StorePart {
  /** By repository and version. They expire in case a server died between changing a plan and saying so. */
  readonly #plans = new LRUCache<string, ReturnType<typeof indexOfPlans>, number>({
    max: 100,
    ttl: 60_000,
    ignoreFetchAbort: true,
    fetchMethod: async (_key, _stale, { context: repositoryId }) =>
      indexOfPlans(
        (await this.liveRuns(repositoryId)).flatMap(({ issue, intent: { pull, observed } }) =>
          pull === null ? [] : { issue: issue.number, pull, paths: observed.plannedPaths },
        ),
      ),
  });

  /** Begins a pass if one is due. It takes over from any other pass, whose server the queue presumes dead. */
  async begin(key: IssueKey): Promise<BeginResult<Pass>> {
    const holder = randomUUID();
    const begun = await this.db
      .updateTable("issues")
      .set({ holder })
      .where("key", "=", key)
      .where("settled", "=", 0)
      .where("due_at", "<=", this.clock.now())
      .returning(["wakes", "failures"])
      .executeTakeFirst();
    if (begun) return { kind: "begun", held: new Pass(this.db, this.clock, { key, holder, ...begun }) };
    return notYet(await select(this.db, "issues", { key, settled: 0 }).executeTakeFirst(), this.clock.now());
  }

  markDue(key: IssueKey): Promise<void> {
    return markDue(this.db, key, this.clock.now());
  }

  /** Those whose pass has been due for `ms` or longer, oldest first. */
  async overdue(ms: number): Promise<IssueKey[]> {
    const due = select(this.db, "issues", { settled: 0 }).where("due_at", "<=", this.clock.now() - ms);
    return (await due.orderBy("due_at").limit(OVERDUE_BATCH).execute()).map(({ key }) => key);
  }

  load(key: IssueKey): Promise<IssueRecord | null> {
    return readConsistently(this.db, async (tx) => {
      const issue = await select(tx, "issues", { key }).executeTakeFirst();
      if (!issue) return null;
      const effects = await select(tx, "effects", { issue_key: key }).execute();
      const run = await latestRun(tx, key);
      return {
        ref: formats.ref.read(issue.ref, key),
        inbox: formats.inbox.read(issue.inbox, key),
        run: run ? await readRun(tx, run) : null,
        earlyResults: await readResults(tx, key, BEFORE_ANY_RUN),
        effectsDone: new Map(
          effects.map((effect) => [effect.key, formats.refusal.read(effect.refusal, `${key}/${effect.key}`)]),
        ),
      };
    });
  }

  /** Of the issue's latest run, as its latest pass left it. */
  async status(key: IssueKey): Promise<Status | null> {
    const row = await latestRun(this.db, key);
    return row?.status ? formats.status.read(row.status, `${key}/${row.number}`) : null;
  }

  /** The issue whose latest run opened this pull request; an earlier run's is an ordinary one by now. */
  async issueOfPull(repositoryId: number, pull: number): Promise<number | null> {
    const run = await select(this.db, "runs", { repository_id: repositoryId, pull }).executeTakeFirst();
    const latest = run && (await latestRun(this.db, run.issue_key));
    return latest?.pull === pull ? Number(latest.issue_key.split("#")[1]) : null;
  }

  /** Whether the issue has a live run, or may be about to get one. */
  async isActive(key: IssueKey): Promise<boolean> {
    return (await this.inProgress(key)).length > 0;
  }

  /** Leaves out a run that cannot be read. Its own passes report that. */
  async liveRuns(repositoryId: number, onUnreadable?: OnUnreadable): Promise<LiveRun[]> {
    const live = select(this.db, "runs", { live: 1, repository_id: repositoryId }).orderBy("pull");
    const rows = await live.innerJoin("issues", "issues.key", "runs.issue_key").select(["key", "ref"]).execute();
    const read = ({ key, ref, number, intent }: (typeof rows)[number]): LiveRun => ({
      issue: formats.ref.read(ref, key),
      number,
      intent: formats.intent.read(intent, `${key}/${number}`),
    });
    return readEach(rows, read, onUnreadable);
  }

  /** The repository's open plans that overlap `paths`. A sweep asks this for each of them, so they are read only once. */
  async plansTouching(repositoryId: number, paths: string[]): Promise<OpenPlan[]> {
    const version = await new TimerStore(this.db, this.clock).read(`plans/${repositoryId}`);
    return (await this.#plans.forceFetch(`${repositoryId} ${version}`, { context: repositoryId }))(paths);
  }

  /** Tells every server that `plansTouching` has changed. */
  async notePlansChanged(repositoryId: number): Promise<void> {
    await new TimerStore(this.db, this.clock).advance(`plans/${repositoryId}`, this.clock.now(), 1);
  }

  /** The issues that are unsettled, or have a live run or a job. `only` narrows the search to one. */
  async inProgress(only?: IssueKey): Promise<IssueKey[]> {
    const due = this.db
      .selectFrom("issues")
      .select("key")
      .where("settled", "=", 0)
      .unionAll(this.db.selectFrom("runs").select("issue_key as key").where("live", "=", 1))
      .unionAll(this.db.selectFrom("jobs").select("issue_key as key"));
    const query = this.db.selectFrom(due.as("due")).select("key").distinct();
    return (await (only ? query.where("key", "=", only) : query).execute()).map(({ key }) => key);
  }
}

function latestRun(db: Db, key: IssueKey): Promise<Tables["runs"] | undefined> {
  return select(db, "runs", { issue_key: key }).orderBy("number", "desc").limit(1).executeTakeFirst();
}

async function readRun(db: Db, { issue_key: key, number, intent }: Tables["runs"]): Promise<Run> {
  const [results, usage] = [await readResults(db, key, number), await readUsage(db, key, number)];
  const jobs = await db
    .selectFrom("jobs")
    .select(["key", "delay", "progress", "holder"])
    .where("issue_key", "=", key)
    .orderBy("key")
    .execute();
  const delays = jobs.flatMap((job) => (job.delay === null ? [] : formats.delay.read(job.delay, job.key)));
  const run = { number, intent: formats.intent.read(intent, `${key}/${number}`), results, usage };
  const progress = jobs.flatMap(({ key, progress: text, holder }) => {
    const reported = text === null ? null : formats.progress.read(text, key);
    // It may have found a worker since.
    return reported && (reported.doing === null) === (holder === null) ? { ...reported, key } : [];
  });
  return { ...run, ...(delays.length > 0 && { delays }), ...(progress.length > 0 && { progress }) };
}
