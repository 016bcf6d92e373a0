import { type Clock, RateLimited } from "../engine/ports.ts";
import type { TimerStore } from "../store/timers.ts";

export type SharedTime = { timers: Pick<TimerStore, "read" | "advance">; clock: Clock };

/** A caller that comes back must find two tokens: some effects take two writes, such as a pull request without drafts. */
const TOKENS_PER_RETURN = 2;

/** Cap the delay: a webhook can wake a caller early, and it then books a second slot. */
const LATEST_RETURN_MS = 5 * 60_000;

/** A lower `place` goes first. A waiter leaves if so many overtake it that its wait would be above `patienceMs`. */
type Waiter = { place: number; patienceMs: number; resolve(): void; reject(error: unknown): void };

/**
 * A token bucket that all servers share, kept as the instant at which it is full again. A server reserves one token at
 * a time, and gives it to whoever is first in its line when the token is due.
 */
export class Bucket {
  readonly #name: string;
  readonly #msPerToken: number;
  readonly #msToFill: number;
  readonly #time: SharedTime;
  #line: Waiter[] = [];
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

  /** How long one more caller would wait, if nobody overtook it and no other server took a token meanwhile. */
  waitAt(place: number, fullAt: number): number {
    // The first one's token is reserved already.
    const tokens = Math.max(1, this.#line.filter((waiter) => waiter.place <= place).length);
    return Math.max(0, fullAt - this.#time.clock.now()) + tokens * this.#msPerToken - this.#msToFill;
  }

  take(place: number, patienceMs: number): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#line = [...this.#line, { place, patienceMs, resolve, reject }].sort((a, b) => a.place - b.place);
      if (this.#line.length === 1) void this.#serveLine();
    });
  }

  async #serveLine(): Promise<void> {
    const { timers, clock } = this.#time;
    while (this.#line.length > 0) {
      try {
        const wait = (await timers.advance(this.#name, clock.now(), this.#msPerToken)) - this.#msToFill - clock.now();
        this.#putOffImpatient(wait);
        if (wait > 0) await clock.sleep(wait);
        this.#line.shift()?.resolve();
      } catch (error) {
        this.#line.shift()?.reject(error);
      }
    }
  }

  #putOffImpatient(firstWaitMs: number): void {
    this.#line = this.#line.filter(({ patienceMs, reject }, index) => {
      const wait = firstWaitMs + index * this.#msPerToken;
      const stays = index === 0 || wait <= patienceMs;
      if (!stays) reject(new RateLimited(this.bookReturn(wait)));
      return stays;
    });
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
