import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";

/** `content` is a new comment, reply or pull request, which GitHub limits by the hour as well. */
export type Write = "commit" | "content" | "other";

export type Clock = { now(): number; sleep(ms: number): Promise<void> };

export const systemClock: Clock = { now: Date.now, sleep: (ms) => sleep(ms, undefined, { ref: false }) };

export const DEFAULT_WRITES_PER_MINUTE = 60;

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

/** Keeps one installation within GitHub's secondary limits: a burst of 20, then one write a second, commits first. */
export class Pacer {
  readonly #clock: Clock;
  readonly #writes: Bucket;
  readonly #content: Bucket;
  #pausedUntil = 0;

  constructor(writesPerMinute: number, clock: Clock) {
    const scale = writesPerMinute / DEFAULT_WRITES_PER_MINUTE;
    this.#clock = clock;
    this.#writes = new Bucket(20 * scale, writesPerMinute / MINUTE, clock);
    // A full bucket and an hour's refill come to GitHub's 500.
    this.#content = new Bucket(100 * scale, (400 * scale) / HOUR, clock);
  }

  /** Resolves when the request may be sent. Reads wait only for a pause. */
  async turn(write: Write | null): Promise<void> {
    if (write === "content") await this.#content.take(0);
    if (write) await this.#writes.take(write === "commit" ? 1 : 0);
    while (this.#pausedUntil > this.#clock.now()) await this.#clock.sleep(this.#pausedUntil - this.#clock.now());
  }

  pause(ms: number): void {
    this.#pausedUntil = Math.max(this.#pausedUntil, this.#clock.now() + ms);
  }
}

class Bucket {
  readonly #line = new PQueue({ concurrency: 1 });
  readonly #capacity: number;
  readonly #perMs: number;
  readonly #clock: Clock;
  #tokens: number;
  #filledAt: number;

  constructor(capacity: number, perMs: number, clock: Clock) {
    this.#capacity = Math.max(1, capacity);
    this.#perMs = perMs;
    this.#clock = clock;
    this.#tokens = this.#capacity;
    this.#filledAt = clock.now();
  }

  take(priority: number): Promise<void> {
    return this.#line.add(() => this.#takeNext(), { priority });
  }

  async #takeNext(): Promise<void> {
    const now = this.#clock.now();
    this.#tokens = Math.min(this.#capacity, this.#tokens + (now - this.#filledAt) * this.#perMs) - 1;
    this.#filledAt = now;
    if (this.#tokens < 0) await this.#clock.sleep(-this.#tokens / this.#perMs);
  }
}
