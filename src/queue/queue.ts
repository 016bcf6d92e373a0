/**
 * Wakes a handler for a key, and holds nothing else. One key is handled one call at a time; if it is woken meanwhile,
 * however often, it is handled once more.
 */
export interface Queue {
  /** A later wake with a delay replaces an earlier one that is still waiting out its own. */
  wake(key: string, delayMs?: number): void;
  /** Takes nothing new, and waits for the calls under way. */
  close(): Promise<void>;
}

/** `wokenAgain` says whether another call for this key is already due. The handler must not reject. */
export type Handler = (key: string, wokenAgain: () => boolean) => Promise<void>;

export type CreateQueue = (handler: Handler, concurrency: number) => Queue;
