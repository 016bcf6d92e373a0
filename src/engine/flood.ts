import PQueue from "p-queue";
import type { Clock } from "./ports.ts";

/** A moment, with the time that the process has been busy up to it. */
type Mark = { at: number; busyMs: number };

const WEBHOOKS_LOOKED_AT = 10;
const ENDS_AFTER_MS = 1_000;
const PASS_EVERY_MS = 250;

/**
 * GitHub waits only ten seconds for a webhook to be stored, and a pass costs as much as storing dozens. So during a
 * flood passes start one by one, and each takes in all that has come for its issue meanwhile.
 *
 * It is a flood if the process has been mostly busy since the tenth webhook from the end. A rate would not do: on a
 * slow machine, passes can keep webhooks from ever reaching it.
 */
export function createFloodGate(
  clock: Clock,
  busyMs = (): number => performance.eventLoopUtilization().active,
): { noteWebhook(): void; untilPassMayStart(): Promise<void> } {
  const gate = new PQueue({ concurrency: 1 });
  let arrivals: Mark[] = [];

  function isFlooded(): boolean {
    const [first, last, now] = [arrivals[0], arrivals[WEBHOOKS_LOOKED_AT - 1], clock.now()];
    if (!first || !last || now - last.at >= ENDS_AFTER_MS) return false;
    return busyMs() - first.busyMs > (now - first.at) / 2;
  }

  return {
    noteWebhook() {
      arrivals = [...arrivals.slice(1 - WEBHOOKS_LOOKED_AT), { at: clock.now(), busyMs: busyMs() }];
    },
    untilPassMayStart: () => gate.add(async () => (isFlooded() ? clock.sleep(PASS_EVERY_MS) : undefined)),
  };
}
