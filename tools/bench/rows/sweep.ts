import { plansApart } from "../project.ts";
import { inWorld, openIssue, timeUntil } from "../scene.ts";
import { tenfold } from "../tenfold.ts";
import { cpuMs } from "../usage.ts";

const OPENED_AT_ONCE = 20;

/** Plans in review, in one repository. A sweep needs no sandbox, and without one their preflights are quick. */
export function sweep(main: string, { size = 100 } = {}) {
  const env = { PLANFIRST_MAX_RUNS: String(size), PLANFIRST_SWEEP_SECONDS: "86400", PLANFIRST_SANDBOX: "none" };
  const looks = ({ body }) => body?.query?.startsWith("query Snapshot");
  let open = 0;

  return inWorld({ main, model: { planner: plansApart }, env }, (world) =>
    tenfold(size, "open plans", async (count) => {
      while (open < count) {
        const more = Math.min(OPENED_AT_ONCE, count - open);
        await Promise.all(Array.from({ length: more }, () => openIssue(world, ["plan first"])));
        await world.settled();
        open += more;
      }
      const seen = world.github.requests.length;
      await world.restart();
      const [began, cpuBefore] = [performance.now(), cpuMs(world.server().pid)];
      await timeUntil(world, looks, async () => {}, count - world.github.requests.slice(seen).filter(looks).length);
      await world.settled();
      return [
        { what: "a sweep", unit: "s", value: (performance.now() - began) / 1000, growth: 10 },
        {
          what: "server's CPU time for it",
          unit: "s",
          value: (cpuMs(world.server().pid) - cpuBefore) / 1000,
          growth: 10,
        },
      ];
    }),
  );
}
