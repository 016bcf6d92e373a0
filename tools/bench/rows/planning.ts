import type { Figure } from "../figure.ts";
import { inSteps, planOf, repositoryOf, slow, submits } from "../project.ts";
import { inWorld, plan } from "../scene.ts";

const CALLS = 10;

/** The server has never seen the repository, so its first fetch is part of the time. */
export function planning(main: string, { files = 3_000, callMs = 2_000 } = {}) {
  const planner = slow(callMs, inSteps(CALLS, submits(planOf(3))));

  return inWorld({ main, files: repositoryOf(files), model: { planner } }, async (world): Promise<Figure[]> => {
    const { ms } = await plan(world);
    const calls = world.model.requests.length;
    if (calls !== CALLS) throw new Error(`The planner made ${calls} calls, not ${CALLS}.`);
    const baseline = { what: "the model", value: (CALLS * callMs) / 1000 };
    return [{ what: "Label to draft PR", unit: "s", value: ms / 1000, baseline, ratioLimit: { atMost: 1.15 } }];
  });
}
