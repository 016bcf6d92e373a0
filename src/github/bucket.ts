import PQueue from "p-queue";
import type { Clock } from "../engine/ports.ts";
import type { Timers } from "./pacer.ts";

/** Some effects take two writes, such as a pull request where drafts are refused, and would never get by on one. */
const TOKENS_PER_APPOINTMENT = 2;

/** A caller that news brings back early gets a second appointment, so without a bound they would drift ever later. */
const LATEST_APPOINTMENT_MS = 5 * 60_000;

/**
 * A token bucket, kept as the instant at which it is full again. A server reserves one token at a time, so a commit
 * waits behind at most one write of each server.
 */
export class Bucket {
  readonly #name: string;
  readonly #msPerToken: number;
  readonly #msToFill: number;
  readonly #timers: Timers;
  readonly #clock: Clock;
  readonly #line = new PQueue({ concurrency: 1 });
  #lastAppointment = 0;

  constructor(name: string, capacity: number, msPerToken: number, { timers, clock }: { timers: Timers; clock: Clock }) {
    this.#name = name;
    this.#msPerToken = msPerToken;
    this.#msToFill = Math.max(1, capacity) * msPerToken;
    this.#timers = timers;
    this.#clock = clock;
  }

  fullAt(): Promise<number> {
    return this.#timers.read(this.#name);
  }

  /** How long one more caller would wait, if no other server took a token meanwhile. */
  waitAtEndOfLine(fullAt: number): number {
    return Math.max(0, fullAt - this.#clock.now()) + (this.#line.size + 1) * this.#msPerToken - this.#msToFill;
  }

  take(priority: number): Promise<void> {
    const takeNext = async (): Promise<void> => {
      const fullAt = await this.#timers.advance(this.#name, this.#clock.now(), this.#msPerToken);
      const wait = fullAt - this.#msToFill - this.#clock.now();
      if (wait > 0) await this.#clock.sleep(wait);
    };
    return this.#line.add(takeNext, { priority });
  }

  /**
   * In how long a caller should come back that will not wait `ms`. Each gets a time of its own, since coming back costs
   * a snapshot, and of many that came together all but one would be sent away again. No token is reserved.
   */
  appoint(ms: number): number {
    const now = this.#clock.now();
    const earliest = now + ms + (TOKENS_PER_APPOINTMENT - 1) * this.#msPerToken;
    const next = this.#lastAppointment + TOKENS_PER_APPOINTMENT * this.#msPerToken;
    this.#lastAppointment = Math.max(earliest, Math.min(next, now + LATEST_APPOINTMENT_MS));
    return this.#lastAppointment - now;
  }
}
