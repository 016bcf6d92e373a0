import { availableParallelism, cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";

/** Processor time so far, over all cores. */
type Times = { idle: number; all: number };

type Hardware = { cores: number; times(): Times; sleep(ms: number, signal: AbortSignal): Promise<unknown> };

const SAMPLE_MS = 100;
const IDLE_SHARE = 0.3;
const BUSY_SHARE = 0.15;

/**
 * Lets test suites run side by side without starving each other. One for each core may always run, and more only while
 * the processors have time to spare, as they do for suites that mostly wait.
 */
export function createMachine({ cores, times, sleep }: Hardware) {
  const door = new PQueue({ concurrency: 1 });
  let [taken, begun] = [0, 0];

  function idleSince(before: Times): number {
    const { idle, all } = times();
    return all > before.all ? (idle - before.idle) / (all - before.all) : 0;
  }

  async function untilIdle(signal: AbortSignal, orUntil = (): boolean => false): Promise<void> {
    while (!orUntil()) {
      const before = times();
      await sleep(SAMPLE_MS, signal);
      if (idleSince(before) >= IDLE_SHARE) return;
    }
  }

  return {
    untilIdle,
    /** `alone` counts for all the cores. `wasCrowded`: others ran beside it, and the processors had no time to spare. */
    async inTurn<T>(
      run: () => Promise<T>,
      signal: AbortSignal,
      alone = false,
    ): Promise<{ result: T; wasCrowded: boolean }> {
      const share = alone ? cores : 1;
      let isIn = false;
      async function enter(): Promise<void> {
        await untilIdle(signal, () => taken + share <= cores);
        signal.throwIfAborted();
        [taken, isIn] = [taken + share, true];
      }
      try {
        await door.add(enter, { signal });
        const [before, hadCompany, number] = [times(), taken > share, ++begun];
        const result = await run();
        return { result, wasCrowded: (hadCompany || begun > number) && idleSince(before) < BUSY_SHARE };
      } finally {
        if (isIn) taken -= share;
      }
    },
  };
}

/** A server that is limited to some of the host's cores cannot use the idle time of the others. */
const hasAllCores = availableParallelism() >= cpus().length;

export const machine = createMachine({
  cores: availableParallelism(),
  sleep: (ms, signal) => sleep(ms, null, { signal }),
  times: () =>
    cpus().reduce(
      (sum, { times }) => ({
        idle: sum.idle + (hasAllCores ? times.idle : 0),
        all: sum.all + times.idle + times.user + times.nice + times.sys + times.irq,
      }),
      { idle: 0, all: 0 },
    ),
});
