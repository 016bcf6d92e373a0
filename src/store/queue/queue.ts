/**
 * Wakes a handler for a key, and holds nothing else. One key is handled one call at a time, unless the server that
 * handles it stops answering. If it is woken meanwhile, however often, it is handled once more.
 */
export interface Queue {
  /** Resolves once wakes are handled. */
  start(): Promise<void>;
  /**
   * A wake replaces this server's earlier one that is still waiting out its delay. It is lost if the server stops
   * meanwhile, or the queue's database is away.
   */
  wake(key: string, delayMs?: number): void;
  /** Takes nothing new, and waits for the calls under way. */
  close(): Promise<void>;
}

export type Lane = {
  /** Servers share the lanes of one name. */
  name: string;
  /** For each server. */
  concurrency: number;
  /** Must not reject. */
  handler(key: string): Promise<void>;
};

export type CreateQueue = (lane: Lane) => Queue;

type Delays = Pick<Queue, "wake"> & { dropAll(): void };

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
