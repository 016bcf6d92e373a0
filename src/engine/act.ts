import type { Logger } from "pino";
import type { Sha } from "../git/objects.ts";
import { closeCheck, listChecks, type ShownCheck, writeCheck } from "../github/checks.ts";
import type { Api } from "../github/connect.ts";
import { orRefusal } from "../github/errors.ts";
import { perform } from "../github/perform.ts";
import { writeComment, writeDescription } from "../github/texts.ts";
import { supersededCheck } from "../render/checks.ts";
import { externalId } from "../run/check.ts";
import type { Effect, View } from "../run/effect.ts";
import type { IssueRecord } from "../run/run.ts";
import type { Situation } from "../run/situation.ts";
import type { Pass } from "../store/pass.ts";

export type Acting = { pass: Pass; api: Api; log: Logger };

/** Makes each write, and records that it was made or refused. */
export async function applyEffects({ log, pass, api }: Acting, record: IssueRecord, effects: Effect[]): Promise<void> {
  for (const effect of effects) {
    const outcome = await perform(api, record.ref.number, effect);
    if (outcome.kind === "refused") {
      log.warn({ effect: effect.kind, reason: outcome.reason }, "GitHub refused a write");
    } else if (effect.kind === "open-pull" && record.run) {
      await pass.save({
        ...record,
        run: { ...record.run, intent: { ...record.run.intent, pull: outcome.value } },
      });
    }
    await pass.noteEffect(effect.key, outcome.kind === "refused" ? outcome.reason : null);
  }
}

type Write = () => Promise<unknown>;

/** Writes what differs from the view, and stops as soon as the pass is outdated: the next has a newer one. */
export async function showView(acting: Acting, situation: Situation, view: View): Promise<void> {
  const { pass, api } = acting;
  const head = view.checks.length > 0 ? situation.snapshot.branch?.head : undefined;
  const openHeads = await pass.openHeads();
  const oldHeads = openHeads.filter((commit) => commit !== head);
  if (head && !openHeads.includes(head)) await pass.addOpenHead(head);

  const { description } = view;
  const writes: Write[] = [
    ...view.comments.map((comment) => () => writeComment(api, comment)),
    ...(description ? [() => writeDescription(api, description)] : []),
    ...(await Promise.all(oldHeads.map((commit) => checkWrites(api, situation, commit, [])))).flat(),
    ...(head ? await checkWrites(api, situation, head, view.checks) : []),
  ];
  try {
    if ((await writeWhileCurrent(acting, writes)) && oldHeads.length > 0) await pass.removeOpenHeads(oldHeads);
  } catch (error) {
    // A pass that took over may have moved on from this head, and then a write of this one opened a check there.
    if (head) await pass.addOpenHead(head);
    throw error;
  }
}

/** Whether all were made, with no news meanwhile. */
async function writeWhileCurrent({ pass, log }: Acting, writes: Write[]): Promise<boolean> {
  for (const write of writes) {
    if (await pass.isOutdated()) return false;
    const outcome = await orRefusal(write());
    if (outcome.kind === "refused") {
      log.warn({ reason: outcome.reason }, "GitHub refused to show the status");
    }
  }
  return !(await pass.isOutdated());
}

async function checkWrites(api: Api, situation: Situation, commit: Sha, checks: View["checks"]): Promise<Write[]> {
  const { ref, run, snapshot } = situation;
  const shown = await listChecks(api, commit);
  const detailsUrl = `${snapshot.repositoryUrl}/issues/${run.intent.pull ?? ref.number}`;

  const newest = (name: string): ShownCheck | undefined => shown.find((run) => run.name === name);
  // An open run has a newer one beside it only after a write that was in flight when its pass was taken over.
  const unwanted = shown.filter(
    (run) => run.open && (run !== newest(run.name) || !checks.some(({ name }) => name === run.name)),
  );
  const changed = checks.flatMap((check) => {
    const write = { commit, check, detailsUrl, externalId: externalId(ref.number, run.number, check) };
    const current = newest(check.name);
    // GitHub may show the run that was completed last, so closing the older one must not be the last word.
    const stands = current?.externalId === write.externalId && !unwanted.some(({ name }) => name === check.name);
    return stands ? [] : [() => writeCheck(api, write, current)];
  });
  return [...unwanted.map((check) => () => closeCheck(api, check, supersededCheck)), ...changed];
}
