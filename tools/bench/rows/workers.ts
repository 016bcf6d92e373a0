import { setTimeout as sleep } from "node:timers/promises";
import { startPostgres } from "../../../test/world/postgres.ts";
import type { Figure } from "../figure.ts";
import { plansApart } from "../project.ts";
import { inWorld, openIssue, opensPull, timeUntil } from "../scene.ts";

const PLANS = 8;
const CALL_MS = 4_000;

/** Each server runs one job at a time, so that its place is the limit and not this machine's cores. */
export async function workers(main: string): Promise<Figure[]> {
  const postgres = await startPostgres();

  async function planWith(servers: number): Promise<Figure[]> {
    const calls = { now: 0, most: 0 };
    async function planner(conversation) {
      calls.most = Math.max(calls.most, ++calls.now);
      await sleep(CALL_MS);
      calls.now--;
      return plansApart(conversation);
    }
    const env = { DATABASE_URL: await postgres.createDatabase(), PLANFIRST_JOBS: "1" };
    const ms = await inWorld({ main, env, model: { planner } }, async (world) => {
      for (let running = 1; running < servers; running++) await world.addServer();
      const open = () => Promise.all(Array.from({ length: PLANS }, () => openIssue(world, ["plan first"])));
      return timeUntil(world, opensPull, open, PLANS);
    });

    const what = `${PLANS} plans on PostgreSQL, ${servers} ${servers === 1 ? "worker" : "workers"}`;
    const baseline = { what: "the model", value: (PLANS * CALL_MS) / 1000 / servers };
    return [
      { what, unit: "s", value: ms / 1000, baseline },
      { what: "Model calls at once", unit: "", value: calls.most },
    ];
  }

  try {
    return [...(await planWith(1)), ...(await planWith(2)), ...(await planWith(4))];
  } finally {
    await postgres.close();
  }
}
