import { expect, test } from "vitest";
import { behindRelay } from "../world/relay.ts";
import { writesPlan } from "../world/script.ts";
import { until } from "../world/until.ts";
import { aPlanInReview } from "./journey.ts";
import { oneTaskPlan } from "./sample.ts";

test("a commit that lands after a stop is adopted and reported, and its task is not done again", async () => {
  const world = await aPlanInReview({ model: { planner: writesPlan(oneTaskPlan) } });
  const { maintainer, pull, settled, conversations } = world;
  const refUpdate = (await behindRelay(world)).hold(/^POST \/graphql .*updateRefs/);
  await maintainer.approve(pull);
  await refUpdate.reached;
  await maintainer.say(pull, "/plan stop");
  await settled();
  expect(await maintainer.commits(pull)).toHaveLength(1);

  refUpdate.open();
  await until("the task's check is green", async () => (await maintainer.verdicts(pull)).T1 === "success");
  await settled();
  const { sha } = (await maintainer.commits(pull))[1];
  expect(await maintainer.status(pull)).toMatch(new RegExp(`Stopped.*${sha.slice(0, 7)}`, "s"));

  await maintainer.say(pull, "/plan resume");
  await settled();
  expect((await maintainer.verdicts(pull)).planfirst).toBe("success");
  expect([conversations("implementer").length, (await maintainer.commits(pull)).length]).toEqual([1, 2]);
});
