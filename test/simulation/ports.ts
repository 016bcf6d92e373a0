import type { Ports } from "../../src/engine/ports.ts";
import { LAG_MS } from "../../src/github/client.ts";
import type { Store } from "../../src/store/store.ts";
import { Secrets } from "../../src/text/secrets.ts";
import { fakeForge } from "./forge.ts";
import { runJob } from "./jobs.ts";
import type { Worker } from "./worker.ts";
import type { World } from "./world.ts";

/** Called with a method's answer and arguments in the step in which it took effect, even if the answer is then lost. */
type Observers = Record<string, (answer, ...args) => void>;

const unusedModel = { name: "none", contextTokens: 0, reply: () => Promise.reject(new Error("No job calls a model.")) };

/** The ports of one worker. `onError` hears of the errors that the engine only logs. */
export function portsFor(world: World, store: Store, worker: Worker, onError: (error: unknown) => void): Ports {
  const logged = ({ err }) => err && onError(err);
  const log = { child: () => log, debug: logged, info: logged, warn: logged, error: logged };
  return {
    store: new Proxy(store, { get: (_, part) => stepwise(worker, store[part]) }),
    clock: { now: () => world.time, sleep: (ms) => worker.wait("time", () => {}, ms) },
    openForge: async (_, fence) => fakeForge(world, worker, fence),
    runJob: (job, context) => runJob(world, worker, job, context),
    sandbox: Promise.resolve(null),
    models: { planner: unusedModel, implementer: unusedModel },
    secrets: new Secrets(),
    meter: { jobEnded() {} },
    log,
    limits: { tokens: 1_000_000, minutes: 60, jobs: 4, runsPerRepository: 10, tokensPerDay: null },
    sweepSeconds: 600,
    lagMs: LAG_MS,
  };
}

/** A part of the store, on which each call takes one of the worker's steps. */
export function stepwise<T extends object>(worker: Worker, part: T, observers: Observers = {}): T {
  return new Proxy(part, {
    get(_, name: string) {
      if (typeof part[name] !== "function") return part[name];
      return (...args) =>
        worker.wait("store", async () => {
          const answer = await part[name](...args);
          observers[name]?.(answer, ...args);
          return answer;
        });
    },
  });
}
