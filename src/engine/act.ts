import { externalId } from "../core/check.ts";
import type { Effect, View } from "../core/effect.ts";
import type { Sha } from "../core/git.ts";
import { issueKey } from "../core/issue.ts";
import type { IssueRecord } from "../core/run.ts";
import type { Situation } from "../core/situation.ts";
import { closeCheck, listChecks, writeCheck } from "../github/checks.ts";
import type { Api } from "../github/connect.ts";
import { orRefusal } from "../github/errors.ts";
import { perform } from "../github/perform.ts";
import { writeComment, writeDescription } from "../github/texts.ts";
import { supersededCheck } from "../view/checks.ts";
import type { Parts } from "./parts.ts";

/** Makes each write, and records that it was made or refused. */
export async function applyEffects(
  { store, log }: Parts,
  api: Api,
  record: IssueRecord,
  effects: Effect[],
): Promise<void> {
  const key = issueKey(record.ref);
  for (const effect of effects) {
    const outcome = await perform(api, record.ref.number, effect);
    if (outcome.kind === "refused") {
      log.warn({ issue: key, effect: effect.kind, reason: outcome.reason }, "GitHub refused a write");
    } else if (effect.kind === "open-pull" && record.run) {
      await store.issues.save({
        ...record,
        run: { ...record.run, intent: { ...record.run.intent, pull: outcome.value } },
      });
    }
    await store.issues.noteEffect(key, effect.key, outcome.kind === "refused" ? outcome.reason : null);
  }
}

type Write = () => Promise<unknown>;

/** Writes what differs from the view, and stops as soon as the view is `outdated`: the next pass has a newer one. */
export async function showView(
  { store, log }: Parts,
  api: Api,
  situation: Situation,
  view: View,
  outdated: () => boolean,
): Promise<void> {
  const key = issueKey(situation.ref);
  const head = view.checks.length > 0 ? situation.snapshot.branch?.head : undefined;
  const openHeads = await store.issues.openHeads(key);
  const oldHeads = openHeads.filter((commit) => commit !== head);
  if (head && !openHeads.includes(head)) await store.issues.setOpenHeads(key, [...openHeads, head]);

  const { description } = view;
  const writes: Write[] = [
    ...view.comments.map((comment) => () => writeComment(api, comment)),
    ...(description ? [() => writeDescription(api, description)] : []),
    ...(await Promise.all(oldHeads.map((commit) => checkWrites(api, situation, commit, [])))).flat(),
    ...(head ? await checkWrites(api, situation, head, view.checks) : []),
  ];
  for (const write of writes) {
    if (outdated()) return;
    const outcome = await orRefusal(write());
    if (outcome.kind === "refused")
      log.warn({ issue: key, reason: outcome.reason }, "GitHub refused to show the status");
  }
  if (oldHeads.length > 0) await store.issues.setOpenHeads(key, head ? [head] : []);
}

async function checkWrites(api: Api, situation: Situation, commit: Sha, checks: View["checks"]): Promise<Write[]> {
  const { ref, run, snapshot } = situation;
  const shown = await listChecks(api, commit);
  const detailsUrl = `${snapshot.repositoryUrl}/issues/${run.intent.pull ?? ref.number}`;

  const unwanted = shown.filter(({ name, open }) => open && !checks.some((check) => check.name === name));
  const changed = checks.flatMap((check) => {
    const write = { commit, check, detailsUrl, externalId: externalId(ref.number, run.number, check) };
    const current = shown.find(({ name }) => name === check.name);
    return current?.externalId === write.externalId ? [] : [() => writeCheck(api, write, current)];
  });
  return [...unwanted.map((check) => () => closeCheck(api, check, supersededCheck)), ...changed];
}
