import type { AppApi, FailedDelivery, Installation } from "../github/app-api.ts";
import type { Store } from "../store/store.ts";

const LOOKED_UNTIL = "redeliveries";

/** GitHub redelivers for three days. */
const WINDOW_MS = 3 * 24 * 3_600_000;

/** A delivery shows in GitHub's log some time after it began, and clocks differ. */
const OVERLAP_MS = 10 * 60_000;

/** GitHub's secondary limit allows 180 writes a minute. The next sweep goes on with the rest. */
const REDELIVERIES_PER_SWEEP = 150;

/** Asks for each webhook of these installations whose latest try failed, unless it is stored. Returns those asked for. */
export async function redeliverFailed(
  store: Store,
  app: AppApi,
  installations: Installation[],
): Promise<FailedDelivery[]> {
  if (installations.length === 0) return [];
  const now = Date.now();
  const since = Math.max((await store.timers.read(LOOKED_UNTIL)) - OVERLAP_MS, now - WINDOW_MS);
  const served = new Set<number | null>(installations.map(({ id }) => id));

  const latest = new Map((await app.failedDeliveries(since)).map((delivery) => [delivery.guid, delivery]));
  const asked: FailedDelivery[] = [];
  for (const delivery of latest.values()) {
    const { guid, id, installationId } = delivery;
    if (asked.length === REDELIVERIES_PER_SWEEP) return asked;
    if (!served.has(installationId) || !(await store.deliveries.claimRedelivery(guid, id))) continue;
    try {
      await app.redeliver(delivery);
    } catch (error) {
      await store.deliveries.releaseRedelivery(guid, id);
      throw error;
    }
    asked.push(delivery);
  }
  await store.timers.advance(LOOKED_UNTIL, now, 0);
  return asked;
}
