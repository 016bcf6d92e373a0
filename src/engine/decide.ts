import { isDeepStrictEqual } from "node:util";
import { type IssueKey, issueKey, WHOLE_REPOSITORY } from "../core/issue.ts";
import { BEFORE_ANY_RUN, hasRun, type IssueRecord } from "../core/run.ts";
import { absorb } from "../flow/absorb.ts";
import { assess } from "../flow/assess.ts";
import { effectsFor } from "../flow/effects-for.ts";
import { jobsFor } from "../flow/jobs-for.ts";
import { view } from "../view/view.ts";
import { applyEffects, showView } from "./act.ts";
import type { Parts } from "./parts.ts";
import { readNews, readRunToBegin, readWorld } from "./read.ts";
import { tendRepository } from "./repository.ts";
import type { WorkLane } from "./work.ts";

export type Lanes = {
  work: WorkLane;
  wake(key: IssueKey): void;
  /** Whether there is newer news than this pass has read. */
  wokenAgain(): boolean;
};

/** One pass over an issue: read, decide, act. It can be cut off anywhere, because the next starts from the facts. */
export async function decide(parts: Parts, lanes: Lanes, key: IssueKey): Promise<void> {
  const { store } = parts;
  const stored = await store.issues.load(key);
  if (!stored) return;
  const deliveries = await store.deliveries.unhandled(key);
  const api = await parts.connect(stored.ref);
  if (stored.ref.number === WHOLE_REPOSITORY) return tendRepository(store, api, stored, deliveries);

  const { record: before, snapshot } = await readWorld(store, api, stored);
  const record = absorb(before, await readNews(api, before, deliveries, snapshot), snapshot);
  await store.issues.save(record, deliveries);
  if (!isDeepStrictEqual(footprint(before), footprint(record))) await wakeOtherRuns(parts, lanes, record);

  const situation = hasRun(record) ? assess({ ...record, snapshot }) : null;
  const run = record.run?.number ?? BEFORE_ANY_RUN;
  const common = {
    issue: record.ref,
    run,
    branch: record.run?.intent.branch ?? null,
    settings: snapshot.settingsFile.settings,
  };
  const orders = jobsFor(record, snapshot, situation).map((job) => ({ job, ...common }));
  await lanes.work.want(key, orders, { run, results: (stored.run?.results ?? stored.earlyResults).length });

  const { first, last } = effectsFor(record, snapshot, situation);
  await applyEffects(parts, api, record, first);
  if (situation) await showView(parts, api, situation, view(situation), lanes.wokenAgain);
  if (lanes.wokenAgain()) return;
  await applyEffects(parts, api, record, last);

  // The app ignores the webhooks of its own writes, so it looks at their consequences itself.
  if (first.length + last.length > 0) return lanes.wake(key);
  const { next } = record.inbox;
  if (!next) return store.issues.markSettled(key);
  const begun = await readRunToBegin(api, record, next, snapshot);
  await store.issues.save({ ...record, inbox: { ...record.inbox, next: null }, run: begun });
  lanes.wake(key);
}

/** What the repository's other plans are warned of. */
function footprint({ run }: IssueRecord): string[] {
  return run && !run.intent.ending && run.intent.pull !== null ? run.intent.observed.plannedPaths : [];
}

async function wakeOtherRuns({ store }: Parts, lanes: Lanes, { ref }: IssueRecord): Promise<void> {
  for (const { issue, intent } of await store.issues.liveRuns(ref.repositoryId)) {
    if (issue.number !== ref.number && !intent.approval) lanes.wake(issueKey(issue));
  }
}
