import { LRUCache } from "lru-cache";
import { RateLimited } from "../engine/ports.ts";
import { Bucket, type SharedTime } from "./bucket.ts";
import { rateLimitWait } from "./errors.ts";

/** `content` is a new comment or pull request, which GitHub limits by the hour as well. A `reply` is content too. */
export type WriteKind = "reaction" | "commit" | "content" | "reply" | "other";

const DEFAULT_WRITES_PER_MINUTE = 60;

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

/** The longest that a caller sleeps. It holds a worker meanwhile, and all installations share the workers. */
export const MAX_SLEEP_MS = 5_000;

/** An issue that has asked for no write for this long goes to the end of the line. */
const KEEPS_PLACE_MS = 2 * MINUTE;

export type PacerOptions = SharedTime & { writesPerMinute: number };

/**
 * Keeps one installation within GitHub's secondary limits: a burst of 20, then one write a second. Reactions go first.
 * Then issues are served in the order in which they began to write, so that one is finished before the next, and
 * within an issue commits go first.
 */
export class Pacer {
  readonly pause: Pause;
  readonly #writes: Bucket;
  readonly #content: Bucket;
  readonly #replies: Bucket;
  readonly #maxSleepMs: number;
  readonly #places = new LRUCache<string, number>({ max: 10_000, ttl: KEEPS_PLACE_MS, updateAgeOnGet: true });
  #lastPlace = 0;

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
  async turn(write: WriteKind | null, issue = ""): Promise<void> {
    await this.pause.waitOut();
    if (write === null) return;
    const place = this.#places.get(issue) ?? ++this.#lastPlace;
    this.#places.set(issue, place);
    // A commit always waits, since giving up would mean sending its blobs and tree again.
    if (write === "commit") await this.#writes.take(place - 0.5, Number.POSITIVE_INFINITY);
    else {
      const more = { reply: [this.#content, this.#replies], content: [this.#content], reaction: [], other: [] }[write];
      await this.#takeSoon([...more, this.#writes], write === "reaction" ? 0 : place);
    }
    await this.pause.waitOut();
  }

  /** Whether GitHub has asked for no pause, and half of a burst is left. */
  async hasRoom(): Promise<boolean> {
    return (await this.pause.isOver()) && (await this.#writes.isHalfFull());
  }

  /** Takes a token from each, or from none. */
  async #takeSoon(buckets: Bucket[], place: number): Promise<void> {
    const states = await Promise.all(buckets.map(async (bucket) => ({ bucket, fullAt: await bucket.fullAt() })));
    // Nothing is awaited between measuring the lines and joining them, so callers that come together see each other.
    for (const { bucket, fullAt } of states) {
      const wait = bucket.waitAt(place, fullAt);
      if (wait > this.#maxSleepMs) throw new RateLimited(bucket.bookReturn(wait));
    }
    await Promise.all(buckets.map((bucket) => bucket.take(place, 2 * this.#maxSleepMs)));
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
