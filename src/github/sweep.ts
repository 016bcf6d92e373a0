import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import PQueue from "p-queue";
import { isServed, type Owners } from "../config/server-settings.ts";
import type { Engine } from "../engine/engine.ts";
import { type Ports, RateLimited, systemClock } from "../engine/ports.ts";
import { every } from "../engine/timing.ts";
import { isNewerLabel } from "../run/absorb/start.ts";
import { issueKey, type RepositoryRef } from "../run/issue.ts";
import { isSameLabel } from "../run/label.ts";
import { subjects, YES } from "../run/subjects.ts";
import { readEach } from "../store/errors.ts";
import type { AppApi, Installation, WebhookDelivery } from "./app-api.ts";
import type { Connect } from "./connect.ts";
import { readLabellings, readLabels } from "./labelled-issues.ts";
import { Pause } from "./pacer.ts";
import { readSettings } from "./repository.ts";

type SweepParts = Pick<Ports, "store" | "sweepSeconds" | "log"> & {
  connect: Connect;
  app: AppApi;
  receive: Engine["receive"];
  owners: Owners;
};

type Sweep = SweepParts & { atStart: boolean; redelivered: WebhookDelivery[] };

const INSTALLATIONS_AT_ONCE = 4;

/** A repository costs two queries, so a large installation's sweeps take at most 1,800 of its hourly 5,000 or more. */
const MS_PER_REPOSITORY = 4_000;

/**
 * Looks on GitHub for what the store has never heard of: now, and then on a timer, where one server looks for all.
 * Webhooks must be accepted by now, since it asks for some. Returns the function that stops it.
 */
export function startSweep(parts: SweepParts): () => void {
  const { store, log } = parts;
  const intervalMs = parts.sweepSeconds * 1000;
  const onError = (err: unknown): void => log.error({ err }, "The sweep of GitHub failed; the next one tries again");
  const inTurn = async (atStart: boolean): Promise<void> => {
    // The margin lets a timer that fires a little early have its turn.
    const hasTurn = await store.timers.claim("sweep/github", atStart ? 0 : intervalMs * 0.9);
    if (hasTurn || atStart) await sweep(parts, atStart);
  };
  inTurn(true).catch(onError);
  return every(intervalMs, () => inTurn(false), onError);
}

async function sweep(parts: SweepParts, atStart: boolean): Promise<void> {
  const { app, owners, log } = parts;
  const installations = (await app.installations()).filter(({ owner }) => isServed(owners, owner));
  const redelivered = await redeliverFailed(parts, installations).catch((err: unknown) => {
    log.warn({ err }, "Could not ask for failed webhooks again");
    return [];
  });
  const sweepOne = (installation: number): Promise<void> =>
    sweepInstallation({ ...parts, atStart, redelivered }, installation).catch((err: unknown) => {
      if (err instanceof RateLimited)
        log.info({ installation }, "A rate limit leaves an installation to a later sweep");
      else log.warn({ err, installation }, "Could not sweep an installation");
    });
  const queue = new PQueue({ concurrency: INSTALLATIONS_AT_ONCE });
  await Promise.all(installations.map(({ id }) => queue.add(() => sweepOne(id))));
  log.info({ installations: installations.length, redeliveries: redelivered.length }, "Swept GitHub");
}

async function sweepInstallation(sweep: Sweep, id: number): Promise<void> {
  const { store, app, log, atStart } = sweep;
  const pause = new Pause(id, { timers: store.timers, clock: systemClock });
  await pause.waitOut();
  const repositories = await pause.startIfLimited(app.repositories(id));
  const intervalMs = (repositories.length - 1) * MS_PER_REPOSITORY;
  if (!(await store.timers.claim(`sweep/${id}`, intervalMs)) && !atStart) return;
  for (const repository of repositories) {
    try {
      await followMove(sweep, repository);
      await findLabels(sweep, repository);
    } catch (err) {
      if (err instanceof RateLimited) throw err;
      log.warn({ err, repository: repository.repositoryId }, "Could not sweep a repository");
    }
  }
}

/** A repository may have been renamed, given away or installed again with no webhook. A delivery corrects its runs. */
async function followMove({ store, receive }: Sweep, repository: RepositoryRef): Promise<void> {
  for (const { issue } of await store.issues.liveRuns(repository.repositoryId)) {
    const now = { ...repository, number: issue.number };
    if (!isDeepStrictEqual(issue, now)) await receive(now, { id: randomUUID(), event: { kind: "changed" } });
  }
}

async function findLabels({ store, connect, receive, redelivered }: Sweep, repository: RepositoryRef): Promise<void> {
  const api = await connect(repository, () => Promise.reject(new Error("The sweep only reads.")));
  const { names, head } = await readLabels(api);
  const { settings } = await readSettings(api, head);
  const spellings = names.filter((name) => isSameLabel(name, settings.label));
  const awaitsLabel = redelivered.some(
    ({ event, action, repositoryId }) =>
      event === "issues" && action === "labeled" && repositoryId === repository.repositoryId,
  );

  for (const { id, issue: number, event } of await readLabellings(api, spellings)) {
    // The issue was edited after it was labelled. Wait for the redelivered webhook, which has the text from before.
    if (event.issue === null && awaitsLabel) continue;
    const issue = { ...repository, number };
    const [record] = await readEach([issueKey(issue)], (key) => store.issues.load(key));
    const changes = [{ subject: subjects.label(event.label), to: YES }];
    if (!record || isNewerLabel(record, event.at)) await receive(issue, { id, event: { ...event, changes } });
  }
}

const LOOKED_UNTIL = "redeliveries";

/** GitHub redelivers for three days. */
const WINDOW_MS = 3 * 24 * 3_600_000;

/** A delivery shows in GitHub's log some time after it began, and clocks differ. */
const OVERLAP_MS = 10 * 60_000;

/** GitHub's secondary limit allows 180 writes a minute. The next sweep goes on with the rest. */
const REDELIVERIES_PER_SWEEP = 150;

/** Asks for each webhook of these installations whose latest try failed, unless it is stored. Returns those asked for. */
export async function redeliverFailed(
  { store, app, receive }: Pick<SweepParts, "store" | "app" | "receive">,
  installations: Installation[],
): Promise<WebhookDelivery[]> {
  if (installations.length === 0) return [];
  const now = Date.now();
  const since = Math.max((await store.timers.read(LOOKED_UNTIL)) - OVERLAP_MS, now - WINDOW_MS);
  const served = new Set<number | null>(installations.map(({ id }) => id));

  const latest = new Map((await app.failedDeliveries(since)).map((delivery) => [delivery.guid, delivery]));
  const asked: WebhookDelivery[] = [];
  let lookedUntil = now;
  for (const delivery of latest.values()) {
    const { guid, id, installationId } = delivery;
    if (asked.length === REDELIVERIES_PER_SWEEP) return asked;
    const claim = served.has(installationId) ? await store.deliveries.claimRedelivery(guid, id) : "not-needed";
    if (claim === "used-up") await tellOfLoss({ store, receive }, delivery);
    if (claim !== "granted") continue;
    const isSent = await app.redeliver(delivery).catch(async (error: unknown) => {
      await store.deliveries.releaseRedelivery(guid, id);
      throw error;
    });
    if (isSent) asked.push(delivery);
    else {
      await store.deliveries.noteRefusedRedelivery(guid, id);
      lookedUntil = Math.min(lookedUntil, Date.parse(delivery.at));
    }
  }
  await store.timers.advance(LOOKED_UNTIL, lookedUntil, 0);
  return asked;
}

/** GitHub's list does not say which issue a webhook was about, so every live run of its repository is told. */
async function tellOfLoss(
  { store, receive }: Pick<SweepParts, "store" | "receive">,
  { guid, event, action, at, repositoryId }: WebhookDelivery,
): Promise<void> {
  const name = [event, action].filter(Boolean).join(".");
  for (const { issue } of repositoryId === null ? [] : await store.issues.liveRuns(repositoryId)) {
    await receive(issue, { id: `lost:${guid}`, event: { kind: "lost", name, at } });
  }
}
