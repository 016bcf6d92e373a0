import { decide, type Scheduler, wake } from "../../src/engine/decide.ts";
import { type Ports, RateLimited } from "../../src/engine/ports.ts";
import { untilStoreAnswers } from "../../src/engine/timing.ts";
import { work } from "../../src/engine/work.ts";
import { JobFault } from "../../src/jobs/context.ts";
import { isNewerLabel } from "../../src/run/absorb/start.ts";
import { issueKey } from "../../src/run/issue.ts";
import { subjects, YES } from "../../src/run/subjects.ts";
import { StoreUnavailable } from "../../src/store/errors.ts";
import type { Store } from "../../src/store/store.ts";
import { emptyStore } from "./database.ts";
import { portsFor, stepwise } from "./ports.ts";
import { Worker } from "./worker.ts";
import { ISSUE, LABEL, type Webhook, type World } from "./world.ts";

/** The product's own code, which a sabotage case replaces. */
export const realEngine = { decide, work };

export type Engine = typeof realEngine;

const ref = { installationId: 1, repositoryId: 1, owner: "example-org", repo: "sample", number: ISSUE };

export const ISSUE_KEY = issueKey(ref);

/** When the server finds an issue that is due and was not woken. */
const OVERDUE_MS = 3_000;

const neverStops = new AbortController().signal;

class BadGateway extends Error {}

/** The server around `decide` and `work`: its queues, which move only when the simulation says so, and its faults. */
export class App {
  readonly world: World;
  readonly store: Store;
  readonly #engine: Engine;
  /** The earliest time for which each key is woken. */
  readonly #woken = new Map<string, number>();
  /** As in the real queues, a key has one worker at a time, not counting those that were given up for dead. */
  readonly #running = new Map<string, Worker>();
  readonly #givenUp = new Set<Worker>();
  /** For each key, the worker that the store last let begin. */
  readonly #holders = new Map<string, Worker>();
  readonly #unexpected: unknown[] = [];

  readonly #scheduler: Scheduler = {
    issueIsDue: (key) => this.#wake(key),
    jobsChanged: (wanted, dropped) => {
      // A job on another server does not hear at once that it was dropped.
      for (const key of dropped) if (this.world.random.chance(0.5)) this.#running.get(key)?.cancel.abort();
      for (const { key } of wanted) this.#wake(key);
    },
  };

  constructor(world: World, engine: Engine) {
    this.world = world;
    this.store = emptyStore(world);
    this.#engine = engine;
  }

  async receive({ id, to, event, action }: Webhook) {
    if (!(await this.#concernsIssue(to)) || !(await this.store.deliveries.add(ref, { id, event }))) return;
    if (action) this.world.actions.push({ ...action, step: this.world.step });
    this.#wake(ISSUE_KEY);
  }

  async sweep() {
    const { store, world } = this;
    for (const key of await store.issues.inProgress()) await wake({ store }, this.#scheduler, key);
    if (!world.labelling) return;
    const { id, by, at } = world.labelling;
    const { title, body, author } = world.issue;
    const record = await store.issues.load(ISSUE_KEY);
    if (record && !isNewerLabel(record, at)) return;
    const changes = [{ subject: subjects.label(LABEL), to: YES }];
    const event = { kind: "label-found", by, at, label: LABEL, issue: { title, body, author }, changes } as const;
    await this.receive({ id, to: "issue", event });
  }

  /** Starts a worker for each key whose time has come, and returns those that could take a step now. */
  ready() {
    const { time } = this.world;
    for (const [key, at] of this.#woken) if (at <= time && !this.#running.has(key)) this.#start(key);
    return [...this.#givenUp, ...this.#running.values()].filter(({ next }) => next.notBefore <= time);
  }

  /** When something will be ready, if nothing is. Infinite once the app has nothing left to do. */
  get nextTime() {
    const workers = [...this.#givenUp, ...this.#running.values()];
    const wakes = [...this.#woken].filter(([key]) => !this.#running.has(key));
    return Math.min(...workers.map(({ next }) => next.notBefore), ...wakes.map(([, at]) => at));
  }

  isGivenUp(worker: Worker) {
    return this.#givenUp.has(worker);
  }

  async step(worker: Worker, failure?: Parameters<Worker["step"]>[0]) {
    await worker.step(failure);
    if (this.#unexpected.length > 0) throw this.#unexpected[0];
    if (!worker.next && !this.#givenUp.delete(worker)) this.#running.delete(worker.key);
  }

  /** The call that the worker waits for fails, perhaps after it took effect. */
  cutOff(worker: Worker) {
    const { random } = this.world;
    const { on } = worker.next;
    if (on === "time") return this.step(worker);
    const afterCall = random.chance(0.5);
    this.world.tell("fault", `${nameOf(worker)} loses ${afterCall ? "an answer from" : "a request to"} the ${on}`);
    const fromForge = !afterCall && random.chance(0.3) ? new RateLimited(2_000) : new BadGateway();
    return this.step(worker, { error: on === "store" ? new StoreUnavailable() : fromForge, afterCall });
  }

  /** The queue gives a slow worker up for dead and starts another. The slow one goes on. */
  takeOver(worker: Worker) {
    this.world.tell("fault", `${nameOf(worker)} is given up for dead, and goes on`);
    this.#running.delete(worker.key);
    this.#givenUp.add(worker);
    this.#wake(worker.key);
  }

  /** Kills the server. Workers that were given up are on another one. */
  crash() {
    this.world.tell("fault", "the process is killed");
    this.#running.clear();
    this.#woken.clear();
    return this.sweep();
  }

  async #concernsIssue(to: Webhook["to"]) {
    const { issues } = this.store;
    if (typeof to === "string") return to === "issue" || issues.isActive(ISSUE_KEY);
    if (to.pull && (await issues.issueOfPull(ref.repositoryId, to.pull.number)) !== null) return true;
    return (await issues.liveRuns(ref.repositoryId)).some(({ intent }) => intent.branch === to.name);
  }

  #wake(key: string, ms = 0) {
    this.#woken.set(key, Math.min(this.world.time + ms, this.#woken.get(key) ?? Number.POSITIVE_INFINITY));
  }

  #start(key: string) {
    const worker = new Worker(this.world, key);
    const onError = (error: unknown) => {
      if (![StoreUnavailable, BadGateway, JobFault].some((known) => error instanceof known))
        this.#unexpected.push(error);
    };
    const ports = portsFor(this.world, this.store, worker, onError);
    this.#woken.delete(key);
    this.#running.set(key, worker);
    (key === ISSUE_KEY ? this.#decideIfDue(worker, ports) : this.#workIfDue(worker, ports)).catch((error) => {
      onError(error);
      this.#wake(key, OVERDUE_MS);
    });
  }

  async #decideIfDue(worker: Worker, ports: Ports) {
    const { world } = this;
    const issues = stepwise(worker, this.store.issues, { begin: (turn) => this.#noteTurn(worker, turn) });
    const turn = await issues.begin(worker.key);
    if (turn.kind === "later") this.#wake(worker.key, turn.ms);
    if (turn.kind !== "begun") return;
    const pass = stepwise(worker, turn.held, {
      save() {
        if (world.readings.at(-1) !== worker.reading) world.readings.push(worker.reading);
      },
      setJobs: (dropped) => {
        worker.reading.storedAt = world.step;
        for (const key of dropped) this.#endHold(key);
      },
      noteEffect: (_, key) => world.effectsRecorded.push({ step: world.step, key }),
    });
    await this.#engine.decide(ports, this.#scheduler, pass);
  }

  async #workIfDue(worker: Worker, ports: Ports) {
    const jobs = stepwise(worker, this.store.jobs, { start: (turn) => this.#noteTurn(worker, turn) });
    const turn = await untilStoreAnswers(ports, neverStops, () => jobs.start(worker.key));
    if (turn.kind === "later") this.#wake(worker.key, turn.ms);
    if (turn.kind !== "begun") return;
    worker.order = turn.held.order;
    const start = stepwise(worker, turn.held, { finish: (_, outcome) => this.#noteResult(worker, outcome) });
    const retryInMs = await this.#engine.work(ports, start, { cancelled: worker.cancel.signal, stopping: neverStops });
    if (retryInMs !== null) this.#wake(worker.key, retryInMs);
    this.#wake(ISSUE_KEY);
  }

  #noteTurn(worker: Worker, { kind }) {
    if (kind !== "begun") return;
    this.#endHold(worker.key);
    this.#holders.set(worker.key, worker);
    worker.lostHoldAt = undefined;
  }

  #endHold(key: string) {
    const holder = this.#holders.get(key);
    if (holder) holder.lostHoldAt ??= this.world.step;
  }

  #noteResult({ key, order, lostHoldAt, failsAt }: Worker, outcome) {
    const { world } = this;
    if (lostHoldAt !== undefined) return;
    this.#endHold(key);
    if (outcome.kind === "fault") return world.tell("fault", `${order.job.kind} ends in a fault: ${outcome.message}`);
    world.jobsRun.push({ key, kind: order.job.kind, step: world.step, branch: order.branch, failedAt: failsAt });
  }
}

const nameOf = ({ key, order }: Worker) => (key === ISSUE_KEY ? "a pass" : `a ${order?.job.kind ?? "new"} job`);
