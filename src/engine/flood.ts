import PQueue from "p-queue";
import type { Clock } from "./ports.ts";

/** So many webhooks within a second are a flood. */
const FLOOD = 30;
const PASS_EVERY_MS = 100;

/**
 * GitHub waits only ten seconds for a webhook to be stored, and a pass costs many times as much as storing one.
 * So during a flood passes start one by one, and each takes in all that has come for its issue meanwhile.
 */
export function createFloodGate(clock: Clock): { noteWebhook(): void; untilPassMayStart(): Promise<void> } {
  const gate = new PQueue({ concurrency: 1 });
  let arrivals: number[] = [];
  const isFlooded = (): boolean => arrivals.length === FLOOD && clock.now() - (arrivals[0] ?? 0) < 1000;
  return {
    noteWebhook() {
      arrivals = [...arrivals.slice(1 - FLOOD), clock.now()];
    },
    untilPassMayStart: () => gate.add(async () => (isFlooded() ? clock.sleep(PASS_EVERY_MS) : undefined)),
  };
}
