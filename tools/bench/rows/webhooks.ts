import { join } from "node:path";
import { execa } from "execa";
import type { World } from "../../../test/world/world.ts";
import { type Figure, percentile } from "../figure.ts";
import type { Answered, Load } from "../load.ts";
import { bareProbot, startProgram } from "../program.ts";
import { inWorld, openIssue } from "../scene.ts";
import { cpuMs } from "../usage.ts";

const CONNECTIONS = 20;

/**
 * People label issues with "bug". Each such webhook is stored, and the server goes on looking at those issues on
 * GitHub while the load lasts. It is killed with the last acknowledgement, so only what was committed by then counts.
 */
export function webhooks(main: string, { issues = 100, warmUpMs = 4_000, ms = 8_000 } = {}) {
  return inWorld({ main }, async (world): Promise<Figure[]> => {
    const bodies = await labellings(world, issues);
    await world.server().stop();

    async function underLoad(args: string[]) {
      const { pid, port, stop } = await startProgram(args, world.settings.PLANFIRST_DATA_DIR, world.settings);
      const load = { port, bodies, secret: world.settings.WEBHOOK_SECRET, event: "issues", connections: CONNECTIONS };
      try {
        await send({ ...load, ms: warmUpMs });
        const cpuBefore = cpuMs(pid);
        const { acknowledged, refused, latenciesMs, ...took } = await send({ ...load, ms });
        const rate = (acknowledged.length / took.ms) * 1000;
        const cpu = (cpuMs(pid) - cpuBefore) / latenciesMs.length;
        return { acknowledged, refused, rate, cpu, p99: percentile(latenciesMs, 0.99) };
      } finally {
        await stop("SIGKILL");
      }
    }

    const bare = await underLoad(bareProbot);
    const ours = await underLoad([main, "serve"]);
    const stored = new Set((await world.stored("SELECT id FROM deliveries")).map(({ id }) => id));
    const lost = ours.acknowledged.filter((id) => !stored.has(id)).length;

    const beside = (key: string) => ({ value: ours[key], baseline: { what: "bare Probot", value: bare[key] } });
    return [
      { what: "Webhooks stored and acknowledged", unit: "/s", ...beside("rate"), ratioLimit: { atLeast: 0.5 } },
      { what: "Time to acknowledge, p99", unit: "ms", ...beside("p99"), limit: { atMost: 100 } },
      { what: "Server's CPU time for each", unit: "ms", ...beside("cpu") },
      { what: "Refused", unit: "", value: ours.refused, limit: { atMost: 0 } },
      { what: "Acknowledged, and lost in a kill", unit: "", value: lost, limit: { atMost: 0 } },
    ];
  });
}

async function labellings(world: World, count: number) {
  for (let opened = 0; opened < count; opened++) await openIssue(world, ["bug"]);
  await world.settled();
  return world.github.deliveries
    .filter(({ action }) => action === "labeled")
    .map(({ payload }) => JSON.stringify(payload));
}

async function send(load: Load): Promise<Answered> {
  const args = ["--import", "tsx", join(import.meta.dirname, "../load.ts")];
  const options = { cwd: import.meta.dirname, input: JSON.stringify(load), timeout: load.ms + 60_000 };
  return JSON.parse((await execa(process.execPath, args, options)).stdout);
}
