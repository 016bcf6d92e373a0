import { type Clock, RateLimited } from "../engine/ports.ts";
import { rateLimitWait } from "./errors.ts";
import type { Timers } from "./pacer.ts";

/** The longest that a caller sleeps. It holds a worker meanwhile, and all installations share the workers. */
export const PATIENCE_MS = 5_000;

/** The time for which GitHub has told one installation to send nothing. All servers keep to it. */
export class Pause {
  readonly #name: string;
  readonly #timers: Timers;
  readonly #clock: Clock;

  constructor(installationId: number, { timers, clock }: { timers: Timers; clock: Clock }) {
    this.#name = `pause/${installationId}`;
    this.#timers = timers;
    this.#clock = clock;
  }

  /** Sleeps through a short one, and throws `RateLimited` for any other. */
  async waitOut(): Promise<void> {
    const deadline = this.#clock.now() + PATIENCE_MS;
    for (;;) {
      const end = await this.#timers.read(this.#name);
      const left = end - this.#clock.now();
      if (left <= 0) return;
      if (end > deadline) throw new RateLimited(left);
      await this.#clock.sleep(left);
    }
  }

  async extend(ms: number): Promise<void> {
    await this.#timers.advance(this.#name, this.#clock.now() + ms, 0);
  }

  /** For a request that is not tried again on the spot: a rate limit is stored, and thrown as `RateLimited`. */
  async heed<T>(request: Promise<T>): Promise<T> {
    try {
      return await request;
    } catch (error) {
      const wait = rateLimitWait(error, this.#clock.now());
      if (wait === null) throw error;
      await this.extend(wait);
      throw new RateLimited(wait);
    }
  }
}
