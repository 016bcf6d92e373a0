import { setTimeout as sleep } from "node:timers/promises";
import { honestModel } from "../../../test/journeys/sample.ts";
import type { Figure } from "../figure.ts";
import { inSteps, planOf, slow, solves, submits, withSuite } from "../project.ts";
import { implement, inWorld, plan, READING_MS } from "../scene.ts";

/** Two for four tasks side by side, two for the fifth, one for the review and one for the summary. */
const CALLS_IN_A_ROW = 6;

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

/** The same five tasks with nothing taken to be free: GitHub's latency and pacing, the model and the suite. */
export function realistic(main: string, { callMs = 10_000, suiteMs = 10_000, latencyMs = 250 } = {}) {
  const { files, planner } = withSuite(suiteMs, 5);
  const model = {
    planner,
    implementer: slow(callMs, inSteps(2, solves)),
    reviewer: slow(callMs, honestModel.reviewer),
    summariser: slow(callMs, honestModel.summariser),
  };
  return inWorld(
    { main, files, model, latencyMs, env: { PLANFIRST_WRITES_PER_MINUTE: "60" } },
    async (world): Promise<Figure[]> => {
      const { pull } = await plan(world);
      await sleep(READING_MS);
      const baseline = {
        what: "the model, and a suite for each level",
        value: (CALLS_IN_A_ROW * callMs + 2 * suiteMs) / 1000,
      };
      const value = (await implement(world, pull)) / 1000;
      return [
        {
          what: "Approval to ready, with latency, pacing and a suite",
          unit: "s",
          value,
          baseline,
          ratioLimit: { atMost: 1.3 },
        },
      ];
    },
  );
}

/** The time that a slow suite adds, in lengths of that suite. */
export async function suites(main: string, { suiteMs = 12_000 } = {}): Promise<Figure[]> {
  function timeWith(ms: number) {
    const { files, planner } = withSuite(ms, 5);
    return inWorld({ main, files, model: { planner, implementer: solves } }, async (world) =>
      implement(world, (await plan(world)).pull),
    );
  }
  const added = (await timeWith(suiteMs)) - (await timeWith(0));
  return [
    {
      what: "Suite runs that a person waits for, five tasks on two levels",
      unit: "",
      value: added / suiteMs,
      limit: { atMost: 4 },
    },
  ];
}
