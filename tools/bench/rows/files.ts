import { inSteps, planOf, repositoryOf, solves, submits } from "../project.ts";
import { implement, inWorld, plan } from "../scene.ts";
import { tenfold } from "../tenfold.ts";
import { peakMb } from "../usage.ts";

/** The model answers at once, so all of the time is the app's. */
export function files(main: string) {
  const model = { planner: inSteps(10, submits(planOf(1))), implementer: inSteps(2, solves) };

  return tenfold(30_000, "files", (count) =>
    inWorld({ main, files: repositoryOf(count), model }, async (world) => {
      const { pull, ms } = await plan(world);
      const implementMs = await implement(world, pull);
      return [
        { what: "label to draft PR", unit: "s", value: ms / 1000, growth: 10 },
        { what: "approval to ready, one task", unit: "s", value: implementMs / 1000, growth: 10 },
        { what: "peak memory", unit: "MB", value: peakMb(world.server().pid), growth: 1 },
      ];
    }),
  );
}
