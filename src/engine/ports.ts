import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import type { OperatorLimits } from "../config/server-settings.ts";
import type { SettingsFile } from "../config/settings.ts";
import type { BranchWriter, Written } from "../git/branch-writer.ts";
import type { Clone } from "../git/clones.ts";
import type { Sha } from "../git/objects.ts";
import type { Extensions, JobContext } from "../jobs/context.ts";
import type { Models } from "../model/model.ts";
import type { Effect, ShownCheck, ViewUpdate } from "../run/effect.ts";
import type { Image } from "../run/image.ts";
import type { Intent } from "../run/intent.ts";
import type { Login, RepositoryRef, Timestamp } from "../run/issue.ts";
import type { Job } from "../run/job.ts";
import type { LinkedNow } from "../run/links.ts";
import type { Outcome } from "../run/result.ts";
import type { Branch, MergeChecks, Snapshot } from "../run/snapshot.ts";
import type { Usage } from "../run/usage.ts";
import type { SandboxChoice } from "../sandbox/sandbox.ts";
import type { Store } from "../store/store.ts";
import type { Secrets } from "../text/secrets.ts";

/** All that `decide` and `work` use of the world. The server, the local commands and the simulation each bring their own. */
export type Ports = {
  store: Store;
  clock: Clock;
  /** The forge calls `fence` just before each write. It throws if the writer has been taken over. */
  openForge(repository: RepositoryRef, fence: () => Promise<void>): Promise<Forge>;
  /** Null if the job cannot be done as it was ordered, because the branch has moved. */
  runJob(job: Job, context: JobContext): Promise<Outcome | null>;
  /** A promise, because testing the sandbox takes a while and only jobs need to wait for that. */
  sandbox: Promise<SandboxChoice>;
  models: Models;
  extensions?: Extensions;
  /** What no transcript may hold. */
  secrets: Secrets;
  meter: Pick<Meter, "jobEnded"> & Partial<Meter>;
  log: Logger;
  limits: OperatorLimits;
  /** Where people reach this server's pages. */
  publicUrl?: string;
  sweepSeconds: number;
  /** The longest that the forge's reads are taken to lag behind its writes and webhooks. */
  lagMs: number;
};

/** Where one repository and its people are: GitHub, or a local repository. Any call may throw `NoAccess` or `RateLimited`. */
export interface Forge {
  readSnapshot(
    issue: number,
    run: Pick<Intent, "branch" | "pull" | "planPath"> | null,
    expected: Expected,
  ): Promise<Omit<Snapshot, "otherPlans">>;
  /** On the default branch. */
  readSettings(): Promise<SettingsFile>;
  maintainersAmong(logins: Login[]): Promise<Set<Login>>;
  /** Those of `teams`, each as `org/slug`, that have this member. */
  teamsOf(login: Login, teams: string[]): Promise<string[]>;
  readMergeChecks(pull: number, branch: Branch): Promise<MergeChecks>;
  /** Null if the repository has no issue or pull request of that number. */
  readLinked(number: number): Promise<LinkedNow | null>;
  /** By address: those of an issue's images that the forge itself holds, within its limits. */
  readImages(issue: number, urls: string[]): Promise<Map<string, Image>>;
  planBlobAt(commit: Sha, path: string): Promise<Sha | null>;
  lastChangeTo(path: string, head: Sha): Promise<{ commit: Sha; at: Timestamp } | null>;
  /** The head of each branch whose name starts with `prefix`. */
  branchHeads(prefix: string): Promise<Map<string, Sha>>;
  /** The app's check runs on a commit, newest first. */
  listChecks(commit: Sha): Promise<ShownCheck[]>;
  /** The value is the pull request's number after `open-pull`. Throws if it is unknown whether the write was made. */
  perform(issue: number, effect: Effect): Promise<Written<number | null>>;
  show(update: ViewUpdate): Promise<Written<unknown>>;
  /** Whether writes that can wait would hold up no other. */
  hasRoom(): Promise<boolean>;
  /** `signal` ends its downloads. */
  openClone(signal: AbortSignal): Promise<Clone>;
  branch(name: string, pull: number | null): BranchWriter;
}

/** What a snapshot is likely to show, so that the reads which then follow can be made beside it. */
export type Expected = {
  /** The commit that the app has just put on the branch. */
  head: Sha | null;
  /** Labels that may start a run. */
  labels: { by: Login; label: string }[];
};

/** The app may not work on a repository, and trying again will not help until a person changes that. */
export class NoAccess extends Error {
  override readonly name = "NoAccess";
}

/** A request must wait for longer than a worker should be held. It was not made; the caller comes back in `ms`. */
export class RateLimited extends Error {
  override readonly name = "RateLimited";
  readonly ms: number;

  constructor(ms: number) {
    super("The installation has reached a rate limit.");
    // A whole number, for the store, and never so small that `retry-after: 0` makes a busy loop.
    this.ms = Math.max(Math.ceil(ms), 1000);
  }
}

export type Clock = { now(): number; sleep(ms: number, signal?: AbortSignal): Promise<void> };

export const systemClock: Clock = {
  now: () => Date.now(),
  sleep: (ms, signal) => sleep(ms, undefined, { ref: false, signal }),
};

/** Hears what an operator wants to graph. Nothing that it is told names a repository or a person. */
export type Meter = {
  jobEnded(kind: Job["kind"], outcome: string, seconds: number): void;
  tokensSpent(role: string, usage: Usage): void;
  /** `headers` are those of any answer from GitHub to that installation. */
  gitHubAnswered(installationId: number, headers: unknown): void;
};
