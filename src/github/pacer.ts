import { type Clock, RateLimited } from "../engine/ports.ts";
import { Bucket } from "./bucket.ts";
import { PATIENCE_MS, Pause } from "./pause.ts";

/** `content` is a new comment, reply or pull request, which GitHub limits by the hour as well. */
export type Write = "commit" | "content" | "other";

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
  readonly pause: Pause;
  readonly #writes: Bucket;
  readonly #content: Bucket;
  readonly #patienceMs: number;

  constructor(installationId: number, options: PacerOptions) {
    const scale = options.writesPerMinute / DEFAULT_WRITES_PER_MINUTE;
    this.pause = new Pause(installationId, options);
    this.#writes = new Bucket(`writes/${installationId}`, 20 * scale, MINUTE / options.writesPerMinute, options);
    // A full bucket and an hour's refill come to GitHub's 500.
    this.#content = new Bucket(`content/${installationId}`, 100 * scale, HOUR / (400 * scale), options);
    // At a slower pace, an effect that takes several writes in a row must still get through.
    this.#patienceMs = PATIENCE_MS / Math.min(1, scale);
  }

  /** Resolves when the request may be sent, or throws `RateLimited` if that is far off. Reads wait only for a pause. */
  async turn(write: Write | null): Promise<void> {
    await this.pause.waitOut();
    if (write === null) return;
    // A commit always stays in line: it goes first, and its blobs and tree would have to be sent again.
    if (write === "commit") await this.#writes.take(1);
    else await this.#takeSoon(write === "content" ? [this.#content, this.#writes] : [this.#writes]);
    await this.pause.waitOut();
  }

  /** Takes a token from each, or from none. */
  async #takeSoon(buckets: Bucket[]): Promise<void> {
    const states = await Promise.all(buckets.map(async (bucket) => ({ bucket, fullAt: await bucket.fullAt() })));
    // Nothing is awaited between measuring the lines and joining them, so callers that come together see each other.
    for (const { bucket, fullAt } of states) {
      const wait = bucket.waitAtEndOfLine(fullAt);
      if (wait > this.#patienceMs) throw new RateLimited(bucket.appoint(wait));
    }
    await Promise.all(buckets.map((bucket) => bucket.take(0)));
  }
}
