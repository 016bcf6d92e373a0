import type { Effect } from "../../src/run/effect.ts";
import { isShortLived } from "../../src/run/jobs-for.ts";
import { hasRun, type IssueRecord } from "../../src/run/run.ts";
import type { Situation } from "../../src/run/situation.ts";
import { withStatus } from "../../src/run/status/status-of.ts";
import type { App } from "./app.ts";
import { lookAt, readPlanHistory, readSnapshot } from "./reads.ts";
import type { Pause } from "./routine.ts";
import { MAINTAINERS } from "./world.ts";
import { checkWrites, perform, textWrites } from "./writes.ts";

const maintainers = new Set(MAINTAINERS);

/** The steps of src/engine/decide.ts, in its order, with a pause wherever that waits for the store or for GitHub. */
export async function pass(app: App, pause: Pause) {
  const { world, store, core } = app;
  const stored = store.load();
  const deliveries = store.unhandled;
  const intent = stored.run?.intent;
  await pause();

  const snapshot = readSnapshot(world, intent);
  const look = lookAt(world, intent);
  await pause();

  const before = withCommitsSince(app, stored);
  const inputs = core.newInputs(before, deliveries, snapshot);
  const counted = inputs.filter(({ by }) => maintainers.has(by));
  const planHistory = readPlanHistory(world, intent, counted, snapshot.branch?.head);
  const record = core.absorb(before, { deliveries, inputs, maintainers, planHistory }, snapshot);
  store.save(record, deliveries);
  const known = { ...look, storedAt: Number.POSITIVE_INFINITY };
  world.looks.push(known);
  await pause();

  const situation = hasRun(record) ? withStatus(core.assess({ ...record, snapshot })) : null;
  const jobs = core.jobsFor(record, snapshot, situation);
  store.want(jobs, stored.run?.results.length ?? 0);
  known.storedAt = world.step;
  app.note(situation);

  const { first, last, backlog } = core.effectsFor(record, snapshot, situation);
  await applyEffects(app, record, first, pause);
  const hasEffects = first.length + last.length > 0;
  // There is no clock here, so chance says whether such a job is young.
  if (!hasEffects && jobs.some(isShortLived) && world.random.chance(0.5)) return app.wake();
  if (situation) await showView(app, situation, pause);
  if (app.woken) return;
  await applyEffects(app, record, last, pause);
  for (const effect of backlog) if (!app.woken) await applyEffects(app, record, [effect], pause);

  if (hasEffects) return app.wake();
  const { next } = record.inbox;
  if (!next) return store.markSettled();
  await pause();
  const branches = world.branches.filter(({ head }) => head).map(({ name }) => name);
  const run = core.beginRun(record, next, snapshot, { maintainers, branches });
  store.save({ ...record, inbox: { ...record.inbox, next: null }, run });
  world.tell("app", `begins run ${run.number}`);
  app.wake();
}

function withCommitsSince({ store }: App, record: IssueRecord): IssueRecord {
  const { run } = record;
  if (!run) return record;
  const since = store.results(run.number).slice(run.results.length);
  return { ...record, run: { ...run, results: [...run.results, ...since.filter(({ kind }) => kind === "committed")] } };
}

async function applyEffects(app: App, record: IssueRecord, effects: Effect[], pause: Pause) {
  const { world, store } = app;
  for (const effect of effects) {
    app.sending = effect.kind === "comment" || effect.kind === "reply" ? effect : null;
    await pause();
    app.sending = null;
    const { refusal = null, pull } = perform(world, effect);
    await pause();
    if (pull) store.save({ ...record, run: { ...record.run, intent: { ...record.run.intent, pull } } });
    if (!store.effectsDone.has(effect.key)) store.effectsDone.set(effect.key, refusal);
  }
}

async function showView(app: App, situation: Situation, pause: Pause) {
  const { world, store, core } = app;
  // Only to save time: no write would be made of this view.
  if (app.woken) return;
  const view = core.view(situation);
  const heads = view.checks.length > 0 && situation.snapshot.branch ? [situation.snapshot.branch.head] : [];
  const oldHeads = store.openHeads.filter((sha) => !heads.includes(sha));
  store.openHeads = [...oldHeads, ...heads];

  const onCommit = (sha: string) =>
    checkWrites(world, situation.run.number, world.commits.get(sha), heads.includes(sha) ? view.checks : []);
  for (const write of [...textWrites(world, view), ...store.openHeads.flatMap(onCommit)]) {
    await pause();
    if (app.woken) return;
    write();
  }
  store.openHeads = heads;
}
