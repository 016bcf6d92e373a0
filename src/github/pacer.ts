import PQueue from "p-queue";
import { type Clock, RateLimited } from "../engine/ports.ts";
import type { TimerStore } from "../store/timers.ts";
import { rateLimitWait } from "./errors.ts";

/** `content` is a new comment or pull request, which GitHub limits by the hour as well. A `reply` is content too. */
export type WriteKind = "commit" | "content" | "reply" | "other";

const DEFAULT_WRITES_PER_MINUTE = 60;

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

/** The longest that a caller sleeps. It holds a worker meanwhile, and all installations share the workers. */
export const MAX_SLEEP_MS = 5_000;

/** A caller that comes back must find two tokens: some effects take two writes, such as a pull request without drafts. */
const TOKENS_PER_RETURN = 2;

/** Cap the delay: a webhook can wake a caller early, and it then books a second slot. */
const LATEST_RETURN_MS = 5 * 60_000;

type SharedTime = { timers: Pick<TimerStore, "read" | "advance">; clock: Clock };

export type PacerOptions = SharedTime & { writesPerMinute: number };

/** Keeps one installation within GitHub's secondary limits: a burst of 20, then one write a second, commits first. */
export class Pacer {
  readonly pause: Pause;
  readonly #writes: Bucket;
  readonly #content: Bucket;
  readonly #replies: Bucket;
  readonly #maxSleepMs: number;

  constructor(installationId: number, options: PacerOptions) {
    const scale = options.writesPerMinute / DEFAULT_WRITES_PER_MINUTE;
    this.pause = new Pause(installationId, options);
    this.#writes = new Bucket(`writes/${installationId}`, 20 * scale, MINUTE / options.writesPerMinute, options);
    // A full bucket and an hour's refill come to GitHub's 500.
    this.#content = new Bucket(`content/${installationId}`, 100 * scale, HOUR / (400 * scale), options);
    // GitHub refuses replies that follow each other more closely, as abuse.
    this.#replies = new Bucket(`replies/${installationId}`, 1, 3_000 / scale, options);
    // At a slower pace, an effect that takes several writes in a row must still get through.
    this.#maxSleepMs = MAX_SLEEP_MS / Math.min(1, scale);
  }

  /** Resolves when the request may be sent, or throws `RateLimited` if that is far off. Reads wait only for a pause. */
  async turn(write: WriteKind | null): Promise<void> {
    await this.pause.waitOut();
    if (write === null) return;
    // A commit always waits: it has priority, and giving up would mean sending its blobs and tree again.
    if (write === "commit") await this.#writes.take(1);
    else {
      const more = { reply: [this.#content, this.#replies], content: [this.#content], other: [] }[write];
      await this.#takeSoon([...more, this.#writes]);
    }
    await this.pause.waitOut();
  }

  /** Whether GitHub has asked for no pause, and half of a burst is left. */
  async hasRoom(): Promise<boolean> {
    return (await this.pause.isOver()) && (await this.#writes.isHalfFull());
  }

  /** Takes a token from each, or from none. */
  async #takeSoon(buckets: Bucket[]): Promise<void> {
    const states = await Promise.all(buckets.map(async (bucket) => ({ bucket, fullAt: await bucket.fullAt() })));
    // Nothing is awaited between measuring the lines and joining them, so callers that come together see each other.
    for (const { bucket, fullAt } of states) {
      const wait = bucket.waitAtEndOfLine(fullAt);
      if (wait > this.#maxSleepMs) throw new RateLimited(bucket.bookReturn(wait));
    }
    await Promise.all(buckets.map((bucket) => bucket.take(0)));
  }
}

/** The time for which GitHub has told one installation to send nothing. All servers keep to it. */
export class Pause {
  readonly #name: string;
  readonly #time: SharedTime;

  constructor(installationId: number, time: SharedTime) {
    this.#name = `pause/${installationId}`;
    this.#time = time;
  }

  /** Sleeps through a short pause, and throws `RateLimited` for any other. */
  async waitOut(): Promise<void> {
    const deadline = this.#time.clock.now() + MAX_SLEEP_MS;
    for (;;) {
      const end = await this.#time.timers.read(this.#name);
      const left = end - this.#time.clock.now();
      if (left <= 0) return;
      if (end > deadline) throw new RateLimited(left);
      await this.#time.clock.sleep(left);
    }
  }

  async isOver(): Promise<boolean> {
    return (await this.#time.timers.read(this.#name)) <= this.#time.clock.now();
  }

  async extend(ms: number): Promise<void> {
    await this.#time.timers.advance(this.#name, this.#time.clock.now() + ms, 0);
  }

  /** For a request that is not tried again on the spot: a rate limit is stored, and thrown as `RateLimited`. */
  startIfLimited<T>(request: Promise<T>): Promise<T> {
    return request.catch(async (error: unknown) => {
      const wait = rateLimitWait(error, this.#time.clock.now());
      if (wait === null) throw error;
      await this.extend(wait);
      throw new RateLimited(wait);
    });
  }
}

/**
 * A token bucket, kept as the instant at which it is full again. A server reserves one token at a time, so a commit
 * waits behind at most one write of each server.
 */
class Bucket {
  readonly #name: string;
  readonly #msPerToken: number;
  readonly #msToFill: number;
  readonly #time: SharedTime;
  readonly #line = new PQueue({ concurrency: 1 });
  #lastReturn = 0;

  constructor(name: string, capacity: number, msPerToken: number, time: SharedTime) {
    this.#name = name;
    this.#msPerToken = msPerToken;
    this.#msToFill = Math.max(1, capacity) * msPerToken;
    this.#time = time;
  }

  fullAt(): Promise<number> {
    return this.#time.timers.read(this.#name);
  }

  async isHalfFull(): Promise<boolean> {
    return (await this.fullAt()) - this.#time.clock.now() <= this.#msToFill / 2;
  }

  /** How long one more caller would wait, if no other server took a token meanwhile. */
  waitAtEndOfLine(fullAt: number): number {
    return Math.max(0, fullAt - this.#time.clock.now()) + (this.#line.size + 1) * this.#msPerToken - this.#msToFill;
  }

  take(priority: number): Promise<void> {
    const takeNext = async (): Promise<void> => {
      const fullAt = await this.#time.timers.advance(this.#name, this.#time.clock.now(), this.#msPerToken);
      const wait = fullAt - this.#msToFill - this.#time.clock.now();
      if (wait > 0) await this.#time.clock.sleep(wait);
    };
    return this.#line.add(takeNext, { priority });
  }

  /**
   * The delay after which a caller that cannot wait `ms` should try again. Each gets its own slot: every try costs a
   * snapshot, and if many came back at once, all but one would be refused again. No token is reserved.
   */
  bookReturn(ms: number): number {
    const now = this.#time.clock.now();
    const earliest = now + ms + (TOKENS_PER_RETURN - 1) * this.#msPerToken;
    const next = this.#lastReturn + TOKENS_PER_RETURN * this.#msPerToken;
    this.#lastReturn = Math.max(earliest, Math.min(next, now + LATEST_RETURN_MS));
    return this.#lastReturn - now;
  }
}
