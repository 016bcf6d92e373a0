import { setTimeout as sleep } from "node:timers/promises";
import { honestModel } from "../../../test/journeys/sample.ts";
import type { Figure } from "../figure.ts";
import { inSteps, planOf, slow, solves, submits } from "../project.ts";
import { implement, inWorld, plan } from "../scene.ts";

/** Two for four tasks side by side, two for the fifth, one for the review and one for the summary. */
const CALLS_IN_A_ROW = 6;

/** A reviewer takes at least this long to read a plan, by when the pacer allows a whole burst again. */
const READING_MS = 20_000;

export function implementing(main: string, { paced = false, callMs = 5_000 } = {}) {
  const model = {
    planner: submits(planOf(5)),
    implementer: slow(callMs, inSteps(2, solves)),
    reviewer: slow(callMs, honestModel.reviewer),
    summariser: slow(callMs, honestModel.summariser),
  };
  const env = paced ? { PLANFIRST_WRITES_PER_MINUTE: "60" } : {};

  return inWorld({ main, model, env }, async (world): Promise<Figure[]> => {
    const { pull } = await plan(world);
    if (paced) await sleep(READING_MS);
    const writesBefore = world.writes().length;
    const ms = await implement(world, pull);
    return [
      {
        what: `Approval to ready, five tasks${paced ? ", with GitHub's pacing" : ""}`,
        unit: "s",
        value: ms / 1000,
        baseline: { what: "the model's critical path", value: (CALLS_IN_A_ROW * callMs) / 1000 },
        ratioLimit: { atMost: paced ? 1.6 : 1.35 },
      },
      { what: "Writes meanwhile", unit: "", value: world.writes().length - writesBefore },
    ];
  });
}
