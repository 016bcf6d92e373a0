import { gate, until } from "../../../test/world/until.ts";
import type { World } from "../../../test/world/world.ts";
import { type Figure, median } from "../figure.ts";
import { planOf, submits } from "../project.ts";
import { inWorld, openIssue, reacts, timeUntil } from "../scene.ts";

const WORKERS = 8;
const SAMPLES = 9;

/** The model never answers, so a labelled issue holds a worker until it is closed. */
export function reaction(main: string) {
  const held = gate();
  const planner = (conversation) => held.pass().then(() => submits(planOf(1))(conversation));

  return inWorld({ main, model: { planner }, env: { PLANFIRST_JOBS: String(WORKERS) } }, async (world) => {
    await timesToReact(world);
    const idle = await timesToReact(world);

    const before = world.model.requests.length;
    for (let opened = 0; opened < 2 * WORKERS; opened++) await openIssue(world, ["plan first"]);
    await until("every worker is busy", () => world.model.requests.length - before >= WORKERS);
    const busy = await timesToReact(world);

    const beside = (pick: (times: number[]) => number) => ({
      unit: "ms",
      value: pick(busy),
      baseline: { what: "idle", value: pick(idle) },
    });
    const slowest = (times: number[]) => Math.max(...times);
    return [
      { what: "Label to reaction with every worker busy, median", ...beside(median), ratioLimit: { atMost: 2 } },
      { what: `The slowest of ${SAMPLES}`, ...beside(slowest), limit: { atMost: 1000 } },
    ] satisfies Figure[];
  });
}

async function timesToReact(world: World) {
  const { maintainer } = world;
  const times = [];
  while (times.length < SAMPLES) {
    const issue = await openIssue(world);
    await world.settled({ despiteJobs: true });
    times.push(await timeUntil(world, reacts, () => maintainer.label(issue)));
    await maintainer.octokit.rest.issues.update({ ...maintainer.at, issue_number: issue, state: "closed" });
  }
  return times;
}
