import { setTimeout as sleep } from "node:timers/promises";
import type { World } from "../../../test/world/world.ts";
import type { Figure } from "../figure.ts";
import { planOf, slow, solves, submits } from "../project.ts";
import { inWorld, plan, timeUntil } from "../scene.ts";

const LATENCY_MS = 250;
const TASKS = 4;

/** A planner takes some time, in which the reaction and the status are written. */
const PLANNER_MS = 3_000;

const movesBranch = ({ body }) => /updateRefs/.test(body?.query ?? "");

/** Requests in series are counted as the time that their latency adds. */
export async function latency(main: string): Promise<Figure[]> {
  const model = {
    planner: slow(PLANNER_MS, submits(planOf(TASKS, "steps", { lastNeedsAll: false }))),
    implementer: solves,
  };

  async function measure(world: World) {
    const first = await plan(world);
    await world.maintainer.push(world.github.hub.defaultBranch, { "NEWS.md": "The base has moved.\n" });
    const later = await plan(world);
    const landings = [];
    await world.maintainer.approve(later.pull);
    while (landings.length < TASKS) landings.push(await timeUntil(world, movesBranch, () => sleep(0)));
    return [first.ms, later.ms, landings.slice(1).reduce((a, b) => a + b) / (TASKS - 1)];
  }
  const [without, withLatency] = [
    await inWorld({ main, model }, measure),
    await inWorld({ main, model, latencyMs: LATENCY_MS }, measure),
  ];

  return [
    ["Requests in series from label to pull request, on a new server", 12],
    ["The same for a later issue, after a push to the base", 12],
    ["Requests in series for each commit that lands", 4],
  ].map(([what, atMost], index) => ({
    what,
    unit: "",
    value: Math.round((withLatency[index] - without[index]) / LATENCY_MS),
    limit: { atMost },
  }));
}
