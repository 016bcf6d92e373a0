import { nextTick } from "node:process";
import type { Order } from "../../src/run/job.ts";
import type { Reading, World } from "./world.ts";

type Wait = {
  on: "forge" | "store" | "time";
  notBefore: number;
  call(): unknown;
  resolve(value: unknown): void;
  reject(error: unknown): void;
};

/**
 * One pass, or one start of a job. It stands still at each call of a port until the simulation lets that call happen.
 * A worker that is never given another step has crashed there.
 */
export class Worker {
  /** Of its issue or its job. */
  readonly key: string;
  readonly cancel = new AbortController();
  /** Set once it has started a job. */
  order?: Order;
  /** What GitHub showed to a pass. */
  reading?: Reading;
  /** The step at which it was taken over, or its job was dropped or finished. */
  lostHoldAt?: number;
  /** The subject of an attempt that was bound to fail, whatever else lands. */
  failsAt?: string;
  readonly #world: World;
  readonly #waits: Wait[] = [];

  constructor(world: World, key: string) {
    this.#world = world;
    this.key = key;
  }

  /** Undefined once it has ended. */
  get next(): Wait | undefined {
    return this.#waits[0];
  }

  wait<T>(on: Wait["on"], call: () => T | Promise<T>, ms = 0) {
    return new Promise<T>((resolve, reject) => {
      this.#waits.push({ on, notBefore: this.#world.time + ms, call, resolve, reject });
    });
  }

  /** Makes the next call, and runs on to the one after. With a `failure`, the call or its answer is lost instead. */
  async step(failure?: { error: Error; afterCall: boolean }) {
    const { call, resolve, reject } = this.#waits.shift();
    try {
      const answer = !failure || failure.afterCall ? await call() : undefined;
      if (failure) reject(failure.error);
      else resolve(answer);
    } catch (error) {
      reject(error);
    }
    // Between two calls of a port the engine awaits only promises, and Node settles those before the next tick.
    await null;
    await new Promise(nextTick);
  }
}
