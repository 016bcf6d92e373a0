import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";

/** `content` is a new comment, reply or pull request, which GitHub limits by the hour as well. */
export type Write = "commit" | "content" | "other";

export type Clock = { now(): number; sleep(ms: number): Promise<void> };

export const systemClock: Clock = { now: Date.now, sleep: (ms) => sleep(ms, undefined, { ref: false }) };

export const DEFAULT_WRITES_PER_MINUTE = 60;

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

/** Named instants that all servers share, and that outlive them. One that was never set is 0. */
export type Timers = {
  read(name: string): Promise<number>;
  /** In one step, moves it to `ms` after itself or `from`, whichever is later, and returns where it then stands. */
  advance(name: string, from: number, ms: number): Promise<number>;
};

export type PacerOptions = { writesPerMinute: number; timers: Timers; clock: Clock };

/** Keeps one installation within GitHub's secondary limits: a burst of 20, then one write a second, commits first. */
export class Pacer {
  readonly #options: PacerOptions;
  readonly #pause: string;
  readonly #writes: Bucket;
  readonly #content: Bucket;

  constructor(installationId: number, options: PacerOptions) {
    const scale = options.writesPerMinute / DEFAULT_WRITES_PER_MINUTE;
    this.#options = options;
    this.#pause = `pause/${installationId}`;
    this.#writes = bucket(`writes/${installationId}`, 20 * scale, MINUTE / options.writesPerMinute, options);
    // A full bucket and an hour's refill come to GitHub's 500.
    this.#content = bucket(`content/${installationId}`, 100 * scale, HOUR / (400 * scale), options);
  }

  /** Resolves when the request may be sent. Reads wait only for a pause. */
  async turn(write: Write | null): Promise<void> {
    const { timers, clock } = this.#options;
    if (write === "content") await this.#content.take(0);
    if (write) await this.#writes.take(write === "commit" ? 1 : 0);
    for (;;) {
      const left = (await timers.read(this.#pause)) - clock.now();
      if (left <= 0) return;
      await clock.sleep(left);
    }
  }

  async pause(ms: number): Promise<void> {
    const { timers, clock } = this.#options;
    await timers.advance(this.#pause, clock.now() + ms, 0);
  }
}

type Bucket = { take(priority: number): Promise<void> };

/**
 * A token bucket, kept as the instant at which it is full again. A server reserves one token at a time, so a commit
 * waits behind at most one write of each server.
 */
function bucket(name: string, capacity: number, msPerToken: number, { timers, clock }: PacerOptions): Bucket {
  const line = new PQueue({ concurrency: 1 });
  const takeNext = async (): Promise<void> => {
    const fullAt = await timers.advance(name, clock.now(), msPerToken);
    const wait = fullAt - Math.max(1, capacity) * msPerToken - clock.now();
    if (wait > 0) await clock.sleep(wait);
  };
  return { take: (priority) => line.add(takeNext, { priority }) };
}
