import { expect, test } from "vitest";
import { call } from "../scripted-model/replies.ts";
import { feedbackOf, writesPlan } from "../world/script.ts";
import { until } from "../world/until.ts";
import { aPlanInReview, aWorld } from "./journey.ts";
import { issue, oneTaskPlan } from "./sample.ts";

const planner = writesPlan(oneTaskPlan);

test("an owner that the operator does not serve is not stored, asked about or planned for", async () => {
  const world = await aPlanInReview({ model: { planner }, env: { PLANFIRST_OWNERS: "someone-else, Example-Org" } });
  const { github, maintainer, pull, restart, stored, log } = world;
  const storedDeliveries = () => stored("SELECT id FROM deliveries");
  const [requests, modelCalls, deliveries] = [
    github.requests.length,
    world.model.requests.length,
    await storedDeliveries(),
  ];

  await restart({
    env: { PLANFIRST_OWNERS: "someone-else" },
    redeliverable: true,
    meanwhile: () => maintainer.approve(pull),
  });
  await github.install();
  await maintainer.openIssue(issue.title, issue.body, ["plan first"]);
  await github.settled();
  await until("the sweep is over", () => log().includes('"installations":0'));
  await until("the old run is put aside", () => log().includes("PLANFIRST_OWNERS does not name example-org"));
  await until("the ignored account is logged", () => /"owner":"example-org".*webhooks are ignored/.test(log()));

  const paths = github.requests.slice(requests).flatMap(({ actor, route }) => (actor === "app" ? route : []));
  expect(paths).toEqual(["GET /app", "GET /app/installations"]);
  expect([world.model.requests.length, await storedDeliveries()]).toEqual([modelCalls, deliveries]);
});

test("of many issues labelled at once, only the permitted number get a run, and the rest a way to one", async () => {
  const { github, maintainer, settled } = await aWorld({ model: { planner }, env: { PLANFIRST_MAX_RUNS: "2" } });
  github.holdDeliveries();
  const issues = await Promise.all([1, 2, 3, 4, 5, 6].map(() => maintainer.openIssue(issue.title, "", ["plan first"])));
  await github.releaseDeliveries({ concurrent: true });
  await settled();

  const pulls = await maintainer.pulls("open");
  const refused = issues.filter((number) => !pulls.some(({ head }) => head.ref.startsWith(`planfirst/${number}-`)));
  expect([pulls.length, refused.length]).toEqual([2, 4]);
  for (const number of refused) {
    expect(await maintainer.appComments(number)).toEqual([expect.stringMatching(/already has 2 open runs.*`\/plan`/)]);
  }

  await maintainer.say(pulls[0].number, "/plan quit");
  await settled();
  await maintainer.say(refused[0], "/plan");
  await settled();
  expect(await maintainer.pulls("open")).toHaveLength(2);
});

test("a thread that is too long for the planner is refused with its size, until it is shortened", async () => {
  const { maintainer, settled, model } = await aWorld({ model: { planner } });
  const number = await maintainer.openIssue("Logs", "x".repeat(65_536));
  const { id: comment_id } = await maintainer.say(number, "y".repeat(240_000));
  await maintainer.label(number);
  await settled();
  expect(await maintainer.appComments(number)).toEqual([expect.stringMatching(/305,540 characters.*at most 300,000/)]);
  expect(model.requests).toEqual([]);

  await maintainer.octokit.rest.issues.deleteComment({ ...maintainer.at, comment_id });
  await maintainer.say(number, "/plan");
  await settled();
  expect(await maintainer.pulls()).toHaveLength(1);
});

test("feedback past a round's limit makes the next round, and all of it is answered", async () => {
  const reviser = (conversation) =>
    call("submit_plan", {
      replies: feedbackOf(conversation).map(({ id }) => ({ id, outcome: "answered", text: "Yes." })),
    });
  const { maintainer, pull, settled, conversations } = await aPlanInReview({ model: { planner, reviser } });
  await maintainer.comment(
    pull,
    ...["a", "b", "c"].map((letter) => ({ on: "Colours.", body: letter.repeat(110_000) })),
  );
  await settled();

  expect(conversations("reviser").map((conversation) => feedbackOf(conversation).length)).toEqual([2, 1]);
  expect((await maintainer.threads(pull)).map(({ comments }) => comments.length)).toEqual([2, 2, 2]);
});
