import { judgeStep } from "./after-each-step.ts";
import { App, type Engine, ISSUE_KEY, realEngine } from "./app.ts";
import { isEnded, isVerified, judgeRest, statusOf } from "./at-rest.ts";
import { movesNamedIn, restartNamedIn } from "./next-move.ts";
import { person } from "./person.ts";
import { seededRandom } from "./random.ts";
import { actAtRandom } from "./random-actions.ts";
import { keepCopy } from "./reads.ts";
import { Violation } from "./violation.ts";
import { type Webhook, World } from "./world.ts";

/** Far more than any run needs. Past them, it is going round in circles. */
const MAX_STEPS_TO_REST = 10_000;
const MAX_MOVES = 12;

export type History = { seed: number; story: string[]; shown: Set<string>; error?: Error };

/** One issue's life: people and faults at random, and then calm, in which people do what the app tells them. */
export async function playHistory(seed: number, engine: Engine = realEngine): Promise<History> {
  const world = new World(seededRandom(seed));
  const app = new App(world, engine);
  const history = { seed, story: world.story, shown: world.shown };
  try {
    const arrived: Webhook[] = [];
    keepCopy(world);
    await playWithFaults(app, arrived);
    world.tell("fault", "no more from here on");
    world.calm = true;
    // A sweep can find only what reads show by then.
    world.time += world.quirks.lagMs;
    await app.sweep();
    await comeToRest(app, arrived);
    await replay(app, arrived);
    const restedAt = world.step;
    await followNamedMoves(app, arrived);
    if (world.step > restedAt) await replay(app, arrived);
    return history;
  } catch (error) {
    return { ...history, error };
  }
}

export function describeFailure({ seed, story, error }: History) {
  const cause = error instanceof Violation ? error.message : error.stack;
  return `Seed ${seed}. ${cause}\n\n${story.join("\n")}\n\nTo play it again: SIMULATION_SEED=${seed} SIMULATION_HISTORIES=1 npx vitest run test/simulation/simulation.test.ts`;
}

async function step({ world, store }: App, happen: () => unknown) {
  world.step++;
  // GitHub's times are to the second, so many things happen at the same time.
  world.time += world.random.between(0, 100);
  await happen();
  keepCopy(world);
  await judgeStep(world, store);
}

async function playWithFaults(app: App, arrived: Webhook[]) {
  const { world } = app;
  const { random, inTransit } = world;
  const [haste, faults, promptness] = [random.pick([0.1, 0.3, 1]), random.pick([0, 0.1, 0.4]), random.pick([0.3, 5])];
  let actionsLeft = random.between(2, 14);
  const habits = Array.from({ length: 45 }, () => random.pick([0.2, 1, 1, 1, 6]));
  const act = () => {
    actionsLeft--;
    actAtRandom(world, habits);
  };
  const take = () => inTransit.splice(random.between(0, inTransit.length - 1), 1)[0];
  const drop = () => world.tell("fault", `a webhook (${take().event.kind}) is lost`);

  await step(app, person(world, "maintainer")[random.chance(0.8) ? "label" : "askForPlan"]);
  for (let tail = random.between(0, 250); actionsLeft > 0 || tail-- > 0; ) {
    const ready = app.ready();
    const live = ready.filter((worker) => !app.isGivenUp(worker));
    const slow = ready.filter((worker) => app.isGivenUp(worker));
    const busy = Math.sign(live.length);
    const waitsForTime = ready.length === 0 && Number.isFinite(app.nextTime);
    const waiting = Math.sign(inTransit.length);
    // Most can go wrong just after a write that the store does not know of yet, or with a write on its way.
    const { kind, step: at } = world.writes.at(-1) ?? {};
    const risk = world.step - at < 3 && ["ref", "open-pull", "mark-ready"].includes(kind) ? 24 : 1;
    const atForge = live.some(({ next }) => next.on === "forge");
    const isQuiet = ready.length === 0 && !waitsForTime && !waiting;
    const happen = random.weighted([
      [busy * 40, () => app.step(random.pick(live))],
      [Math.sign(slow.length) * 2, () => app.step(random.pick(slow))],
      [waitsForTime ? 10 : 0, () => skipToNextTime(app)],
      [actionsLeft === 0 ? 0 : isQuiet ? 1 : (risk * haste) / (world.branch?.pull ? 3 : 10), act],
      [waiting * promptness, () => deliver(app, take(), arrived)],
      [(waiting * faults) / 2, drop],
      [Math.sign(arrived.length) * faults * 0.2, () => app.receive(random.pick(arrived))],
      [busy * faults * risk, () => app.cutOff(random.pick(live))],
      [(busy * faults * risk) / 3, () => app.crash()],
      [busy * faults * (atForge ? 3 : risk / 3), () => app.takeOver(random.pick(live))],
      [0.02, () => app.sweep()],
    ]);
    await step(app, happen);
    if (isQuiet && actionsLeft === 0) tail -= 25;
  }
}

function skipToNextTime({ world, nextTime }: App) {
  world.time = Math.max(world.time, nextTime);
}

function deliver(app: App, webhook: Webhook, arrived: Webhook[]) {
  if (webhook.event.kind !== "changed") app.world.tell("GitHub", `delivers "${webhook.event.kind}"`);
  arrived.push(webhook);
  return app.receive(webhook);
}

async function comeToRest(app: App, arrived: Webhook[]) {
  const { world } = app;
  for (let steps = 0; world.inTransit.length > 0 || Number.isFinite(app.nextTime); steps++) {
    // CI and a busy base answer the app's own commits, so webhooks keep coming.
    for (const webhook of world.inTransit.splice(0)) await step(app, () => deliver(app, webhook, arrived));
    if (!Number.isFinite(app.nextTime)) break;
    if (steps === MAX_STEPS_TO_REST) throw new Violation("limits", "The app never comes to rest.");
    // Jobs go first, which saves the passes that their results would make outdated.
    const ready = app.ready();
    const worker = ready.find(({ key }) => key !== ISSUE_KEY) ?? ready.at(-1);
    await step(app, () => (worker ? app.step(worker) : skipToNextTime(app)));
  }
  judgeRest(world);
}

async function replay(app: App, arrived: Webhook[]) {
  const { world } = app;
  const activity = () => world.writes.length + world.jobsRun.length;
  const before = activity();
  world.tell("GitHub", "delivers every webhook again");
  for (const webhook of arrived) await app.receive(webhook);
  await app.sweep();
  await comeToRest(app, []);
  if (activity() > before) throw new Violation("replay", `${activity() - before} writes and jobs followed.`);
}

async function followNamedMoves(app: App, arrived: Webhook[]) {
  const { world } = app;
  const make = async (move: () => void) => {
    const before = statusOf(world);
    const jobs = world.jobsRun.length;
    world.time += 1000;
    await step(app, move);
    await comeToRest(app, arrived);
    if (statusOf(world) === before && world.jobsRun.length === jobs) {
      throw new Violation("nextMove", `Nothing came of a move that this names:\n\n${before}`);
    }
  };

  const restart = isEnded(statusOf(world)) && world.random.chance(0.3) && restartNamedIn(statusOf(world), world);
  if (restart) await make(restart);
  for (let moves = 0; ; moves++) {
    const status = statusOf(world);
    // With no status at all, the only request was a `/plan` comment whose webhook was lost.
    if (status === "" || isEnded(status) || isVerified(status)) return;
    const named = movesNamedIn(status, world);
    if (named.length === 0) throw new Violation("nextMove", `This names none:\n\n${status}`);
    if (moves === MAX_MOVES) throw new Violation("nextMove", `${moves} moves have only led to this:\n\n${status}`);
    await make(world.random.pick(named));
  }
}
