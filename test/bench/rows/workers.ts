import { startPostgres } from "../../world/postgres.ts";
import type { Figure } from "../figure.ts";
import { planOf, slow, submits } from "../project.ts";
import { inWorld, openIssue, opensPull, timeUntil } from "../scene.ts";

const PLANS = 8;
const JOBS_PER_SERVER = 1;
const CALL_MS = 4_000;

/** Each server runs few jobs at once, so that its places are the limit and not this machine's cores. */
export async function workers(main: string): Promise<Figure[]> {
  const postgres = await startPostgres();

  async function secondsWith(servers: number) {
    const env = { DATABASE_URL: await postgres.createDatabase(), PLANFIRST_JOBS: String(JOBS_PER_SERVER) };
    return inWorld({ main, env, model: { planner: slow(CALL_MS, submits(planOf(1))) } }, async (world) => {
      for (let running = 1; running < servers; running++) await world.addServer();
      const open = () => Promise.all(Array.from({ length: PLANS }, () => openIssue(world, ["plan first"])));
      return (await timeUntil(world, opensPull, open, PLANS)) / 1000;
    });
  }

  try {
    const figures = [];
    for (const servers of [1, 2, 4]) {
      figures.push({
        what: `${PLANS} plans on PostgreSQL, ${servers} ${servers === 1 ? "worker" : "workers"}`,
        unit: "s",
        value: await secondsWith(servers),
        baseline: { what: "the model", value: (PLANS * CALL_MS) / 1000 / (servers * JOBS_PER_SERVER) },
      });
    }
    return figures;
  } finally {
    await postgres.close();
  }
}
