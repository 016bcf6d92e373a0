import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { postgresMissing, startPostgres } from "../world/postgres.ts";
import { aWorld, type JourneyOptions } from "./journey.ts";
import * as sample from "./sample.ts";

let postgres;
beforeAll(async () => {
  if (!postgresMissing) postgres = await startPostgres();
});
beforeEach(({ skip }) => skip(postgresMissing !== null, postgresMissing));
afterAll(() => postgres?.close());

async function onPostgres({ env, ...options }: JourneyOptions = {}) {
  return aWorld({ ...options, env: { ...env, DATABASE_URL: await postgres.createDatabase() } });
}

async function planInReview({ maintainer, settled }) {
  const issue = await maintainer.openIssue(sample.issue.title, sample.issue.body, ["plan first"]);
  const pull = await maintainer.awaitPull(issue);
  await settled();
  return pull;
}

const allGreen = { planfirst: "success", T1: "success", T2: "success", T3: "success", Verification: "success" };

test("two servers share a run from the label to the last check, and do nothing twice", async () => {
  const world = await onPostgres({ env: { PLANFIRST_JOBS: "1" } });
  const { maintainer, settled, conversations } = world;
  const second = await world.addServer();
  const pull = await planInReview(world);

  await maintainer.comment(pull, { on: "Colours.", body: 'Replace "Colours." with "Colours and fonts."' });
  await settled();
  await maintainer.approve(pull);
  await settled();

  expect(await maintainer.verdicts(pull)).toEqual(allGreen);
  expect(await maintainer.commits(pull)).toHaveLength(5);
  expect((await maintainer.threads(pull)).map(({ comments }) => comments.length)).toEqual([2]);
  expect(["planner", "reviser", "implementer"].map((role) => conversations(role).length)).toEqual([1, 1, 3]);
  for (const server of [world.server(), second]) expect(server.log()).toContain("A job ended");
  expect(world.log()).not.toMatch(/taken over|"level":50/);
});
