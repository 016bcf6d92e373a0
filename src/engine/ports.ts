import type { Logger } from "pino";
import type { Clones } from "../git/clones.ts";
import type { Connect } from "../github/connect.ts";
import type { Models } from "../model/model.ts";
import type { Job } from "../run/job.ts";
import type { Usage } from "../run/usage.ts";
import type { SandboxChoice } from "../sandbox/sandbox.ts";
import type { CreateQueue } from "../store/queue/queue.ts";
import type { Store } from "../store/store.ts";
import type { Secrets } from "../text/secrets.ts";

/** The app may not work on a repository, and trying again will not help until a person changes that. */
export class NoAccess extends Error {
  override readonly name = "NoAccess";
}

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

/** Hears what an operator wants to graph. Nothing that it is told names a repository or a person. */
export type Meter = {
  jobEnded(kind: Job["kind"], outcome: string, seconds: number): void;
  tokensSpent(role: string, usage: Usage): void;
  /** `headers` are those of any answer from GitHub to that installation. */
  gitHubAnswered(installationId: number, headers: unknown): void;
};
