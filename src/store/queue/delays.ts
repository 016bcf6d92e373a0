import type { Queue } from "./queue.ts";

export type Delays = Pick<Queue, "wake"> & { dropAll(): void };

/** Holds each key's latest wake until its delay is over, and then sends it. */
export function createDelays(send: (key: string) => void): Delays {
  const timers = new Map<string, NodeJS.Timeout>();
  let dropping = false;

  function wake(key: string, delayMs = 0): void {
    if (dropping) return;
    clearTimeout(timers.get(key));
    timers.delete(key);
    if (delayMs > 0) timers.set(key, setTimeout(wake, delayMs, key));
    else send(key);
  }

  return {
    wake,
    dropAll() {
      dropping = true;
      for (const timer of timers.values()) clearTimeout(timer);
    },
  };
}
