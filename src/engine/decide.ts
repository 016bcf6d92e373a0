import { isDeepStrictEqual } from "node:util";
import { effectsFor } from "../effects/effects-for.ts";
import { view } from "../render/view.ts";
import { absorb } from "../run/absorb/absorb.ts";
import { refuseRun } from "../run/absorb/start.ts";
import { assess } from "../run/assess/assess.ts";
import { type IssueKey, issueKey, WHOLE_REPOSITORY } from "../run/issue.ts";
import { jobsFor, passingJobs } from "../run/jobs-for.ts";
import { tooMuchText } from "../run/limits.ts";
import type { StartRefusal } from "../run/notice.ts";
import { footprint, overlap } from "../run/overlap.ts";
import { BEFORE_ANY_RUN, hasRun, type IssueRecord, type Run } from "../run/run.ts";
import type { Pass } from "../store/pass.ts";
import { applyEffects, showView } from "./act.ts";
import type { Parts } from "./ports.ts";
import { readNews, readRunToBegin, readWorld } from "./read.ts";
import { tendRepository } from "./repository.ts";
import type { WorkLane } from "./work.ts";

export type Lanes = { work: WorkLane; wake(key: IssueKey): Promise<void> };

/** A view costs a paced write for each check, which would hold up the very commit that makes it outdated. */
const VIEW_WAITS_MS = 5_000;

/**
 * One pass over an issue: read, decide, act. It can be cut off anywhere, because the next starts from the facts.
 * Returns whether it left nothing for another pass to do.
 */
export async function decide(parts: Parts, lanes: Lanes, pass: Pass): Promise<boolean> {
  const { store, log } = parts;
  const stored = await store.issues.load(pass.key);
  if (!stored) return true;
  const deliveries = await store.deliveries.unhandled(pass.key);
  const api = await parts.connect(stored.ref, () => pass.check());
  if (stored.ref.number === WHOLE_REPOSITORY) {
    await tendRepository(store, api, stored, deliveries);
    await pass.save(stored, deliveries);
    return true;
  }

  const { record: before, snapshot } = await readWorld(store, api, stored);
  const record = absorb(before, await readNews(api, before, deliveries, snapshot), snapshot);
  await pass.save(record, deliveries);
  const [was, is] = [footprint(before), footprint(record)];
  if (!isDeepStrictEqual(was, is)) await wakeOverlapping(parts, lanes, record, [...was, ...is]);

  const situation = hasRun(record) ? assess({ ...record, snapshot }) : null;
  const run = record.run?.number ?? BEFORE_ANY_RUN;
  const common = {
    issue: record.ref,
    run,
    branch: record.run?.intent.branch ?? null,
    pull: record.run?.intent.pull ?? null,
    settings: snapshot.settingsFile.settings,
  };
  const jobs = jobsFor(record, snapshot, situation);
  const orders = jobs.map((job) => ({ job, ...common }));
  await lanes.work.want(pass, orders, { run, results: (stored.run?.results ?? stored.earlyResults).length });

  const { first, last, backlog } = effectsFor(record, snapshot, situation);
  const { owner, repo, number } = record.ref;
  const acting = { pass, api, log: log.child({ repository: `${owner}/${repo}`, issue: number, run }) };
  await applyEffects(acting, record, first);
  const hasEffects = first.length + last.length > 0;
  if (!hasEffects && (await pass.waitForYoung(passingJobs(jobs), VIEW_WAITS_MS))) return false;
  if (situation) await showView(acting, situation, view(situation));
  if (await pass.isOutdated()) return false;
  await applyEffects(acting, record, last);
  if (last.some(({ kind }) => kind === "open-pull"))
    await wakeOverlapping(parts, lanes, record, record.run?.intent.observed.plannedPaths ?? []);
  for (const effect of backlog) {
    if (await pass.isOutdated()) break;
    await applyEffects(acting, record, [effect]);
  }

  // The app ignores the webhooks of its own writes, so it looks at their consequences itself.
  if (hasEffects) return false;
  const { next } = record.inbox;
  if (!next) return true;
  const begun = await readRunToBegin(api, record, next, snapshot);
  const refusal = tooMuchText(begun.intent) ?? (await admit(parts, pass, record, begun));
  if (refusal) await pass.save(refuseRun(record, next, refusal));
  return false;
}

/** Stores the new run, or says why not. */
async function admit({ limits }: Parts, pass: Pass, record: IssueRecord, run: Run): Promise<StartRefusal | null> {
  const limit = limits.runsPerRepository;
  const saved = await pass.saveNewRun({ ...record, inbox: { ...record.inbox, next: null }, run }, limit);
  return saved ? null : { kind: "too-many-runs", limit };
}

/** The plans that wait for approval are warned of others that touch the same files. */
async function wakeOverlapping({ store }: Parts, lanes: Lanes, { ref }: IssueRecord, paths: string[]): Promise<void> {
  const others = (await store.issues.liveRuns(ref.repositoryId)).filter(
    ({ issue, intent }) => issue.number !== ref.number && overlap(paths, intent.observed.plannedPaths),
  );
  for (const { issue, intent } of others) if (!intent.approval) await lanes.wake(issueKey(issue));
  // One of them may have come to overlap since this pass read them, and have seen only this run's old paths.
  if (others.length > 0) await lanes.wake(issueKey(ref));
}
