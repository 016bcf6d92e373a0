import { awkward } from "../stand-in/stand-in.ts";
import { writesPlan } from "../world/script.ts";
import { implementerWith } from "./implementing.ts";
import { anApprovedPlan, type JourneyOptions } from "./journey.ts";
import { oneTaskPlan } from "./sample.ts";

// What the journeys that begin with finished code have in common.

export const lagging = { ...awkward, lagMs: 300, tokenLagMs: 0 };

export const green = { planfirst: "success", T1: "success", Verification: "success" };

/** A pull request that is ready for code review, on a GitHub that lags. `scripts` play the implementer from then on. */
export function aFinishedPull(scripts: Parameters<typeof implementerWith>[0] = {}, options: JourneyOptions = {}) {
  return anApprovedPlan({
    ...options,
    switches: { ...lagging, ...options.switches },
    model: { planner: writesPlan(oneTaskPlan), implementer: implementerWith(scripts), ...options.model },
  });
}

export const headOf = async ({ maintainer, pull }) => (await maintainer.pull(pull)).head.sha;
