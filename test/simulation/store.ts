import type { Delivery } from "../../src/run/event.ts";
import type { Intent } from "../../src/run/intent.ts";
import type { Job } from "../../src/run/job.ts";
import type { Outcome, Result } from "../../src/run/result.ts";
import { emptyInbox, type IssueRecord } from "../../src/run/run.ts";
import { noUsage } from "../../src/run/usage.ts";
import type { Diff } from "./git.ts";
import { ISSUE } from "./world.ts";

export type Order = { job: Job; run: number; intent: Intent; starts: number };

const ref = { installationId: 1, repositoryId: 1, owner: "example-org", repo: "sample", number: ISSUE };

/** What outlives a crash, under the rules of src/store. */
export class Store {
  #inbox = emptyInbox;
  #settled = true;
  readonly #results: Result[][] = [];
  readonly #received = new Set<string>();
  run: { number: number; intent: Intent } | null = null;
  unhandled: Delivery[] = [];
  openHeads: string[] = [];
  readonly effectsDone = new Map<string, string | null>();
  readonly jobs = new Map<string, Order>();
  readonly patches = new Map<string, Diff>();

  get isActive() {
    return !this.#settled || this.run?.intent.ending === null || this.unhandled.length + this.jobs.size > 0;
  }

  /** False for a delivery that it has had before. */
  receive(delivery: Delivery) {
    if (this.#received.has(delivery.id)) return false;
    this.#received.add(delivery.id);
    this.unhandled = [...this.unhandled, delivery];
    return true;
  }

  load(): IssueRecord {
    const run = this.run && { ...this.run, results: this.results(this.run.number), usage: noUsage };
    return { ref, inbox: this.#inbox, run, earlyResults: [], effectsDone: new Map(this.effectsDone) };
  }

  save({ inbox, run }: IssueRecord, absorbed: Delivery[] = []) {
    this.#inbox = inbox;
    this.#settled = false;
    this.run = run && { number: run.number, intent: run.intent };
    this.unhandled = this.unhandled.filter((delivery) => !absorbed.includes(delivery));
  }

  markSettled() {
    this.#settled = true;
  }

  results(run: number) {
    return this.#results[run] ?? [];
  }

  /** A job that has finished since the decision saw `seen` results is not ordered again. */
  want(jobs: Job[], seen: number) {
    const since = this.results(this.run?.number).slice(seen);
    const wanted = jobs.filter(({ key }) => !since.some((result) => result.key === key && result.kind !== "committed"));
    for (const key of this.jobs.keys()) if (!wanted.some((job) => job.key === key)) this.jobs.delete(key);
    for (const job of wanted) {
      const starts = this.jobs.get(job.key)?.starts ?? 0;
      this.jobs.set(job.key, { job, run: this.run.number, intent: this.run.intent, starts });
    }
  }

  record({ job, run }: Order, outcome: Outcome) {
    this.#results[run] = [...this.results(run), { key: job.key, ...outcome }];
    this.#settled = false;
    if (outcome.kind !== "committed") this.jobs.delete(job.key);
  }
}
