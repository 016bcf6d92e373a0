import { effectsFor } from "../../src/effects/effects-for.ts";
import { land } from "../../src/jobs/land.ts";
import { view } from "../../src/render/view.ts";
import { absorb } from "../../src/run/absorb/absorb.ts";
import { isNewerLabel } from "../../src/run/absorb/start.ts";
import { assess } from "../../src/run/assess/assess.ts";
import { beginRun } from "../../src/run/begin-run.ts";
import type { Effect } from "../../src/run/effect.ts";
import { newInputs } from "../../src/run/inputs.ts";
import { jobsFor } from "../../src/run/jobs-for.ts";
import type { Situation } from "../../src/run/situation.ts";
import { work } from "./jobs.ts";
import { pass } from "./pass.ts";
import { type Routine, routine } from "./routine.ts";
import { Store } from "./store.ts";
import { LABEL, type Webhook, type World } from "./world.ts";
import { perform } from "./writes.ts";

/** The product's own code. All else in this folder stands in for what is around it. */
export const realCore = { newInputs, absorb, assess, jobsFor, effectsFor, view, beginRun, land };

export type Core = typeof realCore;

const PASS = "the pass";

/** The two lanes of src/engine, which move only when the simulation says so. */
export class App {
  readonly world: World;
  readonly core: Core;
  readonly store = new Store();
  /** The phases, halts and endings that came up. */
  readonly reached = new Set<string>();
  /** While true, no job fails and the model does all that it is asked. */
  calm = false;
  woken = false;
  /** The comment that the pass is about to post. */
  sending: Effect | null = null;
  readonly #running = new Map<string, Routine>();

  constructor(world: World, core: Core) {
    this.world = world;
    this.core = core;
  }

  wake() {
    this.woken = true;
  }

  sweep() {
    const { store, world } = this;
    if (store.isActive) this.wake();
    if (!world.labelling || !isNewerLabel(store.load(), world.labelling.at)) return;
    const { id, by, at } = world.labelling;
    const { title, body, author } = world.issue;
    this.receive({
      id,
      to: "issue",
      event: { kind: "label-found", by, at, label: LABEL, issue: { title, body, author } },
    });
  }

  receive({ id, to, event, deed }: Webhook) {
    const { store, world } = this;
    const known = typeof to === "string" ? to === "issue" || store.isActive : to.name === store.run?.intent.branch;
    if (!known || !store.receive({ id, event })) return;
    if (deed) world.deeds.push({ ...deed, step: world.step });
    this.wake();
  }

  /** What could take a step now. */
  get ready() {
    return [...new Set([...this.#running.keys(), ...(this.woken ? [PASS] : []), ...this.store.jobs.keys()])];
  }

  async step(name: string) {
    if (!this.#running.has(name)) this.#start(name);
    if ((await this.#running.get(name).step()) === "paused") return;
    this.#running.delete(name);
    if (name !== PASS) this.wake();
  }

  #start(name: string) {
    if (name === PASS) this.woken = false;
    const order = this.store.jobs.get(name);
    this.#running.set(
      name,
      routine((pause) => (order ? work(this, order, pause) : pass(this, pause))),
    );
  }

  /** A request fails, perhaps after its write was made, and whatever sent it starts again. */
  cutOff(name: string) {
    if (!this.#running.delete(name)) return;
    if (name === PASS) this.sending = null;
    this.world.tell("fault", `${name === PASS ? name : "a job"} is cut off`);
    this.wake();
  }

  /** Another server takes over from a pass whose comment is on its way, and reaches GitHub at some later step. */
  takeOver() {
    const effect = this.sending;
    this.world.tell("fault", "the pass is taken over, with a comment in flight");
    this.cutOff(PASS);
    this.#running.set(
      `a write of step ${this.world.step}`,
      routine(async (pause) => {
        while (this.world.random.chance(0.9)) await pause();
        perform(this.world, effect);
        this.world.writes.at(-1).late = true;
      }),
    );
  }

  crash() {
    this.sending = null;
    this.world.tell("fault", "the process is killed");
    this.#running.clear();
    this.woken = false;
    this.sweep();
  }

  note(situation: Situation | null) {
    if (!situation) return;
    const { stage, pausedBy: halt } = situation;
    this.reached.add(stage.phase);
    if (halt) this.reached.add(`halt: ${halt.kind}`);
    if (stage.phase === "ended") this.reached.add(`ending: ${stage.ending.cause}`);
    if ("verification" in stage) this.reached.add(`verification: ${stage.verification.state}`);
  }
}
