import { isDeepStrictEqual } from "node:util";
import { effectsFor } from "../effects/effects-for.ts";
import { statusForModel } from "../render/status-for-model.ts";
import { view } from "../render/view.ts";
import { absorb } from "../run/absorb/absorb.ts";
import { refuseRun } from "../run/absorb/start.ts";
import { withInbox } from "../run/absorb/update.ts";
import { assess, isShortLived, jobsFor, needsStatus } from "../run/assess/assess.ts";
import { checkoutOrder } from "../run/assess/planning.ts";
import { tooMuchText } from "../run/begin-run.ts";
import type { Delivery } from "../run/event.ts";
import type { Request } from "../run/intent.ts";
import { type IssueKey, issueKey, WHOLE_REPOSITORY } from "../run/issue.ts";
import { nothingKnown } from "../run/known.ts";
import { overlap } from "../run/overlap.ts";
import { pagePath } from "../run/overview.ts";
import type { JobKey } from "../run/result.ts";
import {
  BEFORE_ANY_RUN,
  hasRun,
  type IssueRecord,
  plannedPaths,
  type Run,
  type RunRecord,
  undoneWrites,
} from "../run/run.ts";
import type { Facts } from "../run/situation.ts";
import type { Snapshot } from "../run/snapshot.ts";
import { type RunWithStatus, withLastSteps, withStatus } from "../run/status/status-of.ts";
import type { Status } from "../run/status.ts";
import { judgeSnapshot } from "../run/subjects.ts";
import { FencedOff, StoreUnavailable } from "../store/errors.ts";
import type { WantedJob } from "../store/jobs.ts";
import type { Pass } from "../store/pass.ts";
import { type Forge, NoAccess, type Ports, RateLimited } from "./ports.ts";
import { readFacts, readNews, readRunToBegin } from "./read.ts";
import { decideForRepository } from "./repository.ts";
import { showView } from "./show-view.ts";
import { backoffMs } from "./timing.ts";
import { Writer } from "./writer.ts";

/** Told of what a pass has stored, so that nothing has to wait until it is found in the store. */
export type Scheduler = {
  issueIsDue(key: IssueKey): void;
  jobsChanged(wanted: WantedJob[], dropped: JobKey[]): void;
};

/** Each check costs a paced write. Shown at once, they would hold up the very commit that makes them outdated. */
const VIEW_WAITS_MS = 5_000;

/** One pass over an issue. It can be cut off anywhere, because the next starts from the facts. */
export async function decide(ports: Ports, scheduler: Scheduler, pass: Pass): Promise<void> {
  try {
    const settled = await readDecideAct(ports, scheduler, pass).then(
      (done) => pass.finish(done),
      (error: unknown) => tryLater(ports, scheduler, pass, error).then(() => false),
    );
    if (!settled) scheduler.issueIsDue(pass.key);
  } catch (error) {
    if (!(error instanceof FencedOff)) throw error;
    // Its last write may have reached the forge after those of the pass that took over. One more pass puts that right,
    // or else another, once reads are sure to show that write.
    ports.log.warn({ issueKey: pass.key }, "A pass was taken over");
    await wake(ports, scheduler, pass.key);
    ports.clock
      .sleep(ports.lagMs)
      .then(() => wake(ports, scheduler, pass.key))
      .catch((err) => ports.log.debug({ err }, "An issue is left to the sweep"));
  }
}

export async function wake({ store }: Ports, scheduler: Scheduler, key: IssueKey): Promise<void> {
  await store.issues.markDue(key);
  scheduler.issueIsDue(key);
}

/** Returns whether it left nothing for another pass to do. */
async function readDecideAct(ports: Ports, scheduler: Scheduler, pass: Pass): Promise<boolean> {
  const { store, clock, lagMs } = ports;
  const stored = await store.issues.load(pass.key);
  if (!stored) return true;
  const { ref } = stored;
  const deliveries = await store.deliveries.unhandled(pass.key);
  const forge = await ports.openForge(ref, () => pass.check());
  if (ref.number === WHOLE_REPOSITORY) {
    await decideForRepository(store, forge, ref, deliveries, pass.failures);
    await pass.save(stored, deliveries);
    return true;
  }

  // Taken before the read, since a slow read is no fresher than its start.
  const moment = { now: clock.now(), lagMs };
  const { record: read, snapshot } = await readFacts(store, forge, stored, deliveries);
  const judged = judgeSnapshot(read, deliveries, snapshot, moment);
  if (judged.kind === "doubted") {
    ports.log.debug({ issueKey: pass.key, doubts: Object.keys(judged.doubts) }, "A read may lag; it is repeated");
    await pass.saveInbox({ ...read.inbox, known: { ...(read.inbox.known ?? nothingKnown), doubts: judged.doubts } });
    return comeBack(pass, judged.readAgainInMs);
  }

  const before = withInbox(read, { known: judged.known });
  const record = absorb(before, await readNews(forge, before, deliveries, snapshot), snapshot);
  const situation = hasRun(record) ? withStatus(assess({ ...record, snapshot, ...pageOf(ports, record) })) : null;
  await save(ports, pass, record, deliveries, situation);
  const [was, is] = [plannedPaths(before), plannedPaths(record)];
  if (!isDeepStrictEqual(was, is)) await wakeOverlapping(ports, scheduler, record, [...was, ...is]);

  const run = record.run?.number ?? BEFORE_ANY_RUN;
  const { branch = null, pull = null } = record.run?.intent ?? {};
  const jobs = jobsFor(record, snapshot, situation);
  const common = { issue: ref, run, branch, pull, settings: snapshot.settingsFile.settings };
  const orders = jobs.map((job) => {
    const status = situation && needsStatus(job) ? { status: statusForModel(situation) } : {};
    return { job, ...common, ...checkoutOrder(snapshot, situation), ...status };
  });
  const dropped = await pass.setJobs(orders, { run, results: (stored.run?.results ?? stored.earlyResults).length });
  scheduler.jobsChanged(jobs, dropped);

  const log = ports.log.child({ repository: `${ref.owner}/${ref.repo}`, issue: ref.number, run });
  const shortJobs = jobs.filter(isShortLived).map(({ key }) => key);
  return act({ ...ports, log }, scheduler, { pass, forge, record, snapshot, situation, shortJobs });
}

function pageOf({ publicUrl }: Ports, { ref, run }: RunRecord): Pick<Facts, "pageUrl"> {
  const path = pagePath({ repository: `${ref.owner}/${ref.repo}`, issue: ref.number, run: run.number });
  return publicUrl ? { pageUrl: `${publicUrl}/${path}` } : {};
}

/** Stores the decision, with what the run's page needs of it. */
async function save(
  { store }: Ports,
  pass: Pass,
  record: IssueRecord,
  absorbed: Delivery[],
  situation: RunWithStatus | null,
): Promise<void> {
  if (!situation) return pass.save(record, absorbed);
  const {
    run,
    status,
    snapshot: { branch },
  } = situation;
  if (status.phase === "ended")
    return pass.save(record, absorbed, withLastSteps(status, await store.issues.status(pass.key)));
  if (branch?.plan?.text)
    await pass.notePlan(run.number, branch.plan.blob, { commit: branch.head, text: branch.plan.text });
  await pass.save(record, absorbed, status);
}

type Decision = {
  pass: Pass;
  forge: Forge;
  record: IssueRecord;
  snapshot: Snapshot;
  situation: RunWithStatus | null;
  shortJobs: JobKey[];
};

/** Makes the writes that follow from a decision, and then begins the next run. Returns whether nothing is left to do. */
async function act(ports: Ports, scheduler: Scheduler, decision: Decision): Promise<boolean> {
  const { pass, forge, record, snapshot, situation, shortJobs } = decision;
  const { first, last, backlog } = effectsFor(record, snapshot, situation);
  const writer = new Writer(ports, pass, forge, record);
  let wrote = await writer.apply(first);
  if (writer.record.run?.intent.pull !== record.run?.intent.pull) {
    await wakeOverlapping(ports, scheduler, record, plannedPaths(writer.record));
    return false;
  }
  if (!wrote && last.length === 0 && (await pass.postponeForNewJobs(shortJobs, VIEW_WAITS_MS))) return false;
  const canWait = last.length + backlog.length === 0 && situation !== null && isInterim(situation.status);
  const waitMs = situation && (await showView({ ...ports, pass, forge, writer, canWait }, situation, view(situation)));
  if (waitMs !== null) return comeBack(pass, waitMs);
  if (await pass.isOutdated()) return false;
  wrote = (await writer.apply(last)) || wrote;
  for (const effect of backlog) {
    if (await pass.isOutdated()) return false;
    wrote = (await writer.apply([effect])) || wrote;
  }
  const retryInMs = await writer.finish();
  // The app ignores the webhooks of its own writes, so it looks at their consequences itself.
  const undone = [record, writer.record].map((each) => undoneWrites(each).map(({ key }) => key));
  if (wrote || !isDeepStrictEqual(undone[0], undone[1])) return false;
  if (retryInMs !== null) return comeBack(pass, retryInMs);

  const { next } = record.inbox;
  if (next) await begin(ports, pass, writer.record, next, await readRunToBegin(forge, record, next, snapshot));
  return next === null;
}

/** It only tells of progress, and will soon be outdated. */
function isInterim({ phase, blockers }: Status): boolean {
  return phase === "implementing" && blockers.length === 0;
}

async function comeBack(pass: Pass, ms: number): Promise<false> {
  await pass.postpone(ms);
  return false;
}

/** Stores the new run, or the answer that says why there is none. */
async function begin({ limits }: Ports, pass: Pass, record: IssueRecord, request: Request, run: Run): Promise<void> {
  const limit = limits.runsPerRepository;
  const tooLong = tooMuchText(run.intent);
  if (!tooLong && (await pass.saveNewRun({ ...record, inbox: { ...record.inbox, next: null }, run }, limit))) return;
  await pass.save(refuseRun(record, request, tooLong ?? { kind: "too-many-runs", limit }));
}

/** The plans that wait for approval are warned of others that touch the same files. */
async function wakeOverlapping(
  ports: Ports,
  scheduler: Scheduler,
  { ref }: IssueRecord,
  paths: string[],
): Promise<void> {
  await ports.store.issues.notePlansChanged(ref.repositoryId);
  const others = (await ports.store.issues.liveRuns(ref.repositoryId)).filter(
    ({ issue, intent }) => issue.number !== ref.number && overlap(paths, intent.observed.plannedPaths),
  );
  for (const { issue, intent } of others) if (!intent.approval) await wake(ports, scheduler, issueKey(issue));
  // Another plan may have changed since this pass read it, and then this run's own warning is outdated too.
  if (others.length > 0) await wake(ports, scheduler, issueKey(ref));
}

/** Sets the time of the next pass after an error. */
async function tryLater({ log, sweepSeconds }: Ports, scheduler: Scheduler, pass: Pass, err: unknown): Promise<void> {
  const issueKey = pass.key;
  if (err instanceof FencedOff || err instanceof StoreUnavailable) throw err;
  if (err instanceof RateLimited) {
    log.info({ issueKey, ms: err.ms }, "A rate limit puts an issue off");
    return pass.postpone(err.ms);
  }
  if (err instanceof NoAccess) {
    // The run keeps all that it has, and its jobs are ordered again by the first pass that gets through.
    log.warn({ issueKey, reason: err.message }, "The app has no access to an issue's repository; its jobs are stopped");
    scheduler.jobsChanged([], await pass.setJobs([], { run: BEFORE_ANY_RUN, results: 0 }));
    return pass.fail(sweepSeconds * 1000);
  }
  const failures = pass.failures + 1;
  log.warn({ err, issueKey, failures }, "Could not bring an issue up to date; it will be tried again");
  return pass.fail(backoffMs(failures));
}
