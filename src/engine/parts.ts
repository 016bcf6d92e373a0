import type { Logger } from "pino";
import type { Meter } from "../core/meter.ts";
import type { Secrets } from "../core/secrets.ts";
import type { Clones } from "../git/clones.ts";
import type { Connect } from "../github/connect.ts";
import type { Models } from "../model/model.ts";
import type { CreateQueue } from "../queue/queue.ts";
import type { SandboxChoice } from "../sandbox/sandbox.ts";
import type { Store } from "../store/store.ts";

/** What the engine is built from. */
export type Parts = {
  store: Store;
  connect: Connect;
  createQueue: CreateQueue;
  clones: Clones;
  /** Jobs wait for the canary; webhooks need not. */
  sandbox: Promise<SandboxChoice>;
  models: Models;
  /** What no transcript may hold. */
  secrets: Secrets;
  meter: Meter;
  log: Logger;
  /** The operator's. A repository can only lower `tokens` and `minutes`. */
  limits: { tokens: number; minutes: number; jobs: number; runsPerRepository: number; tokensPerDay: number | null };
  sweepSeconds: number;
};
