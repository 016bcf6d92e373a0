import { setTimeout as sleep } from "node:timers/promises";
import { type Figure, median } from "../figure.ts";
import { bareProbot, startProgram } from "../program.ts";
import { inWorld } from "../scene.ts";
import { residentMb } from "../usage.ts";

const STARTS = 5;

/** Long enough for the sweep that follows a start, and too short for V8 to give memory back. */
const REST_MS = 1_500;

/** The two programs start in turn, so that a busy moment of the machine hits both. */
export function idle(main: string) {
  return inWorld({ main }, async ({ server, settings }): Promise<Figure[]> => {
    await server().stop();
    async function start(args: string[]) {
      const { pid, readyMs, stop } = await startProgram(args, settings.PLANFIRST_DATA_DIR, settings);
      return sleep(REST_MS)
        .then(() => ({ readyMs, memory: residentMb(pid) }))
        .finally(stop);
    }

    const pairs = [];
    while (pairs.length < STARTS) pairs.push({ bare: await start(bareProbot), ours: await start([main, "serve"]) });
    const beside = (key: string) => ({
      value: median(pairs.map(({ ours }) => ours[key])),
      baseline: { what: "bare Probot", value: median(pairs.map(({ bare }) => bare[key])) },
    });
    return [
      { what: "Memory of an idle server", unit: "MB", ...beside("memory") },
      { what: "Time to ready", unit: "ms", ...beside("readyMs") },
    ];
  });
}
