import { setTimeout as sleep } from "node:timers/promises";
import { planPathOf, roleOf, writesFiles } from "../../../test/world/script.ts";
import { until } from "../../../test/world/until.ts";
import type { Figure } from "../figure.ts";
import { planOf, plansApart, slow, solutionOf, solves, submits } from "../project.ts";
import { inWorld, marksReady, openIssue, plan, reacts, timeUntil } from "../scene.ts";

const RUNS = 10;

/** The plans are made without pacing, and the server is then started again with it. */
export function crowd(main: string) {
  const implementer = ({ assignment }) => writesFiles(solutionOf("T1", "", /src\/(\d+)\//.exec(assignment)[1]));

  return inWorld({ main, model: { planner: plansApart, implementer } }, async (world): Promise<Figure[]> => {
    const pulls = [];
    while (pulls.length < RUNS) pulls.push((await plan(world)).pull);
    const newcomer = await openIssue(world);
    await world.restart({ env: { PLANFIRST_WRITES_PER_MINUTE: "60" } });
    await world.settled();

    const approveAll = () => Promise.all(pulls.map((pull) => world.maintainer.approve(pull)));
    const [first, last, reaction] = await Promise.all([
      timeUntil(world, marksReady, async () => {}),
      timeUntil(world, marksReady, approveAll, RUNS),
      sleep(20_000).then(() => timeUntil(world, reacts, () => world.maintainer.label(newcomer))),
    ]);
    const baseline = { what: "the last", value: last / 1000 };
    return [
      {
        what: "Ten runs approved at once, with pacing: the first one ready",
        unit: "s",
        value: first / 1000,
        baseline,
        ratioLimit: { atMost: 0.3 },
      },
      { what: "A newcomer's reaction meanwhile", unit: "s", value: reaction / 1000, limit: { atMost: 3 } },
    ];
  });
}

/** Two workers, and four tasks whose conversations take 10 s. */
export function newcomer(main: string, { conversationMs = 10_000 } = {}) {
  const model = {
    planner: submits(planOf(4, "steps", { lastNeedsAll: false })),
    implementer: slow(conversationMs, solves),
  };

  return inWorld({ main, model, env: { PLANFIRST_JOBS: "2" } }, async (world): Promise<Figure[]> => {
    const { pull } = await plan(world);
    const issue = await openIssue(world);
    await world.maintainer.approve(pull);
    const asked = (role: string) => world.model.requests.filter((request) => roleOf(request) === role);
    await until("every worker is busy", () => asked("implementer").length >= 2);

    const began = performance.now();
    await world.maintainer.label(issue);
    await until("the planner has begun", () =>
      asked("planner").some((request) => planPathOf(request).includes(`/${issue}-`)),
    );
    const baseline = { what: "a conversation", value: conversationMs / 1000 };
    const value = (performance.now() - began) / 1000;
    return [
      {
        what: "Label to planner while tasks fill every worker",
        unit: "s",
        value,
        baseline,
        ratioLimit: { atMost: 0.25 },
      },
    ];
  });
}
