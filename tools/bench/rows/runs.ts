import { call } from "../../../test/scripted-model/replies.ts";
import type { World } from "../../../test/world/world.ts";
import { median } from "../figure.ts";
import { plansApart } from "../project.ts";
import { appRequests, inWorld, openIssue, plan, reacts, timeUntil } from "../scene.ts";
import { tenfold } from "../tenfold.ts";
import { residentMb } from "../usage.ts";

const OPENED_AT_ONCE = 50;
const SAMPLES = 5;

const VAGUE = "Make it better";

/**
 * Real runs in one repository. A tenth have plans in review, which touch different files. The others wait for an
 * answer, since a thousand checkouts for their preflights would take longer than all other rows together.
 */
export function runs(main: string, { size = 1_000 } = {}) {
  const planner = (conversation) =>
    conversation.assignment.includes(VAGUE)
      ? call("ask_user", { questions: [{ text: "What is wrong with it today?", choices: [] }] })
      : plansApart(conversation);
  const env = { PLANFIRST_MAX_RUNS: String(2 * size), PLANFIRST_SWEEP_SECONDS: "86400" };

  return inWorld({ main, model: { planner }, env }, (world) =>
    tenfold(size, "open runs", async (count) => {
      // The larger size builds on the smaller one.
      const added = count === size ? count - size / 10 : count;
      await open(world, added / 10 - SAMPLES, () => openIssue(world, ["plan first"]));
      await open(world, added - added / 10, () => world.maintainer.openIssue(VAGUE, "Please.", ["plan first"]));
      const samples = [];
      while (samples.length < SAMPLES) samples.push(await oneMoreRun(world));

      const { reactionMs, sweepMs } = await restart(world, count);
      return [
        { what: "label to draft PR", unit: "ms", value: median(samples.map(({ ms }) => ms)), growth: 1 },
        { what: "requests for it", unit: "", value: median(samples.map(({ requests }) => requests)), growth: 1 },
        { what: "a restart, until each is looked at", unit: "s", value: sweepMs / 1000, growth: 10 },
        { what: "label to reaction meanwhile", unit: "ms", value: reactionMs, growth: 1 },
        { what: "memory after that", unit: "MB", value: residentMb(world.server().pid), growth: 1 },
      ];
    }),
  );
}

async function open(world: World, count: number, openOne: () => Promise<number>) {
  for (let left = count; left > 0; left -= OPENED_AT_ONCE) {
    await Promise.all(Array.from({ length: Math.min(left, OPENED_AT_ONCE) }, openOne));
    await world.settled();
  }
}

async function oneMoreRun(world: World) {
  const before = appRequests(world).length;
  const { ms } = await plan(world);
  return { ms, requests: appRequests(world).length - before };
}

/** A server that starts looks at every open run. Someone labels an issue once that is under way, and closes it again. */
async function restart(world: World, count: number) {
  const { maintainer } = world;
  const issue_number = await openIssue(world);
  await world.settled();
  const looks = ({ body }) => body?.query?.startsWith("query Snapshot") && body.variables.issue !== issue_number;

  const swept = timeUntil(world, looks, () => world.restart(), count);
  await timeUntil(world, looks, async () => {});
  const reactionMs = await timeUntil(world, reacts, () => maintainer.label(issue_number));
  await maintainer.octokit.rest.issues.update({ ...maintainer.at, issue_number, state: "closed" });
  const sweepMs = await swept;
  await world.settled();
  return { reactionMs, sweepMs };
}
