import type { Logger } from "pino";
import type { Sha } from "../git/objects.ts";
import { checkUpdates } from "../render/checks.ts";
import type { Check, Effect, View, ViewUpdate } from "../run/effect.ts";
import type { IssueRecord } from "../run/run.ts";
import type { Facts } from "../run/situation.ts";
import type { Pass } from "../store/pass.ts";
import type { Forge } from "./ports.ts";

type Writer = { pass: Pass; forge: Forge; log: Logger };

/** Makes each write, and records that it was made or refused. */
export async function applyEffects(
  { log, pass, forge }: Writer,
  record: IssueRecord,
  effects: Effect[],
): Promise<void> {
  const { ref, run } = record;
  for (const effect of effects) {
    const outcome = await forge.perform(ref.number, effect);
    if (outcome.kind === "refused") {
      log.warn({ effect: effect.kind, reason: outcome.reason }, "GitHub refused a write");
    } else if (effect.kind === "open-pull" && run) {
      await pass.save({ ...record, run: { ...run, intent: { ...run.intent, pull: outcome.value } } });
    }
    await pass.noteEffect(effect.key, outcome.kind === "refused" ? outcome.reason : null);
  }
}

/** Writes what differs from the view, and stops as soon as there is news: the next pass has a newer view. */
export async function showView(writer: Writer, facts: Facts, view: View): Promise<void> {
  const { pass, forge } = writer;
  const head = view.checks.length > 0 ? facts.snapshot.branch?.head : undefined;
  const openHeads = await pass.openHeads();
  const oldHeads = openHeads.filter((commit) => commit !== head);
  if (head && !openHeads.includes(head)) await pass.addOpenHead(head);
  const toShow = async (commit: Sha, checks: Check[]): Promise<ViewUpdate[]> =>
    checkUpdates(facts, commit, checks, await forge.listChecks(commit));
  const updates = [
    ...view.texts,
    ...(await Promise.all(oldHeads.map((commit) => toShow(commit, [])))).flat(),
    ...(head ? await toShow(head, view.checks) : []),
  ];
  try {
    if ((await showUntilOutdated(writer, updates)) && oldHeads.length > 0) await pass.removeOpenHeads(oldHeads);
  } catch (error) {
    // A pass that took over may have closed this head's checks just before a write of this pass opened one again.
    if (head) await pass.addOpenHead(head);
    throw error;
  }
}

/** Returns whether all were written, with no news meanwhile. */
async function showUntilOutdated({ pass, forge, log }: Writer, updates: ViewUpdate[]): Promise<boolean> {
  for (const update of updates) {
    if (await pass.isOutdated()) return false;
    const outcome = await forge.show(update);
    if (outcome.kind === "refused") log.warn({ reason: outcome.reason }, "GitHub refused to show the status");
  }
  return !(await pass.isOutdated());
}
