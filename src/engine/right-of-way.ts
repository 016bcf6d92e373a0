import type { Clock } from "../github/pacer.ts";

/** So many webhooks that wait at once mean that they come as fast as this server stores them. */
const FLOOD = 4;
const FLOOD_LASTS_MS = 300;
const MS_BETWEEN_PASSES = 250;

export type RightOfWay = { forWebhook<T>(store: () => Promise<T>): Promise<T>; turnOfPass(): Promise<void> };

/**
 * GitHub gives up on a webhook after ten seconds, while a pass that begins later only absorbs more at once. So during
 * a flood, passes begin at intervals, and leave the rest of the thread to intake.
 */
export function createRightOfWay({ now, sleep }: Clock): RightOfWay {
  let waiting = 0;
  let floodEndsAt = 0;
  let nextPassAt = 0;
  return {
    forWebhook(store) {
      if (++waiting >= FLOOD) floodEndsAt = now() + FLOOD_LASTS_MS;
      return store().finally(() => waiting--);
    },
    async turnOfPass() {
      while (now() < Math.min(floodEndsAt, nextPassAt)) await sleep(nextPassAt - now());
      nextPassAt = now() + MS_BETWEEN_PASSES;
    },
  };
}
