import { judgeStep } from "./after-each-step.ts";
import { App, type Core, realCore } from "./app.ts";
import { isEnded, isVerified, judgeRest, statusOf } from "./at-rest.ts";
import { movesNamedIn, restartNamedIn } from "./next-move.ts";
import { person } from "./person.ts";
import { seededRandom } from "./random.ts";
import { Violation } from "./violation.ts";
import { actOnAWhim } from "./whims.ts";
import { type Webhook, World } from "./world.ts";

/** Far more than any run needs. Past them, it is going round in circles. */
const MAX_STEPS_TO_REST = 3_000;
const MAX_MOVES = 12;

export type History = { seed: number; story: string[]; reached: Set<string>; error?: Error };

/** One issue's life: people and faults at random, and then calm, in which people do what the app tells them. */
export async function playHistory(seed: number, core: Core = realCore): Promise<History> {
  const world = new World(seededRandom(seed));
  const app = new App(world, core);
  const history = { seed, story: world.story, reached: app.reached };
  try {
    const arrived: Webhook[] = [];
    await storm(app, arrived);
    world.tell("fault", "no more from here on");
    app.calm = true;
    app.sweep();
    await comeToRest(app, arrived);
    await replay(app, arrived);
    await followNamedMoves(app, arrived);
    await replay(app, arrived);
    return history;
  } catch (error) {
    return { ...history, error };
  }
}

export function describeFailure({ seed, story, error }: History) {
  const cause = error instanceof Violation ? error.message : error.stack;
  return `Seed ${seed}. ${cause}\n\n${story.join("\n")}\n\nTo play it again: SIMULATION_SEED=${seed} SIMULATION_HISTORIES=1 npx vitest run test/simulation`;
}

async function step(world: World, happen: () => unknown) {
  world.step++;
  // GitHub's times are to the second, so many things happen at the same time.
  if (world.random.chance(0.15)) world.seconds++;
  await happen();
  judgeStep(world);
}

async function storm(app: App, arrived: Webhook[]) {
  const { world } = app;
  const { random, inTransit } = world;
  const [haste, faults, promptness] = [random.pick([0.1, 0.3, 1]), random.pick([0, 0.1, 0.4]), random.pick([0.3, 5])];
  let whims = random.between(2, 14);
  const habits = Array.from({ length: 40 }, () => random.pick([0.2, 1, 1, 1, 6]));
  const act = () => {
    whims--;
    actOnAWhim(world, habits);
  };
  const take = () => inTransit.splice(random.between(0, inTransit.length - 1), 1)[0];
  const drop = () => world.tell("fault", `a webhook (${take().event.kind}) is lost`);

  await step(world, person(world, "maintainer")[random.chance(0.8) ? "label" : "askForPlan"]);
  for (let tail = random.between(0, 80); whims > 0 || tail-- > 0; ) {
    const { ready } = app;
    const busy = Math.sign(ready.length);
    const waiting = Math.sign(inTransit.length);
    // Most can go wrong just after a write that the store does not know of yet.
    const delicate = world.writes.findLast(({ kind }) => ["ref", "open-pull", "mark-ready"].includes(kind));
    const risk = world.step - delicate?.step < 2 ? 12 : 1;
    const happen = random.weighted([
      [busy * 10, () => app.step(random.pick(ready))],
      [whims > 0 ? (busy + waiting ? (risk * haste) / (world.branch?.pull ? 3 : 10) : 1) : 0, act],
      [waiting * promptness, () => deliver(app, take(), arrived)],
      [(waiting * faults) / 2, drop],
      [Math.sign(arrived.length) * faults * 0.2, () => app.receive(random.pick(arrived))],
      [busy * faults * risk, () => app.cutOff(random.pick(ready))],
      [(busy * faults * risk) / 3, () => app.crash()],
      [app.sending ? faults * 5 : 0, () => app.takeOver()],
      [0.02, () => app.sweep()],
    ]);
    await step(world, happen);
  }
}

function deliver(app: App, webhook: Webhook, arrived: Webhook[]) {
  if (webhook.event.kind !== "changed") app.world.tell("GitHub", `delivers "${webhook.event.kind}"`);
  arrived.push(webhook);
  app.receive(webhook);
}

async function comeToRest(app: App, arrived: Webhook[]) {
  const { world } = app;
  for (const webhook of world.inTransit.splice(0)) await step(world, () => deliver(app, webhook, arrived));
  for (let steps = 0; app.ready.length > 0; steps++) {
    if (steps === MAX_STEPS_TO_REST) throw new Violation("limits", "The app never comes to rest.");
    await step(world, () => app.step(app.ready.at(-1)));
  }
  judgeRest(world);
}

async function replay(app: App, arrived: Webhook[]) {
  const { world } = app;
  const activity = () => world.writes.length + world.jobsRun.length;
  const before = activity();
  world.tell("GitHub", "delivers every webhook again");
  for (const webhook of arrived) app.receive(webhook);
  app.sweep();
  await comeToRest(app, []);
  if (activity() > before) throw new Violation("replay", `${activity() - before} writes and jobs followed.`);
}

async function followNamedMoves(app: App, arrived: Webhook[]) {
  const { world } = app;
  const make = async (move: () => void) => {
    const before = statusOf(world);
    const jobs = world.jobsRun.length;
    world.seconds++;
    await step(world, move);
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
