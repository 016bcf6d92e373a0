import { rm } from "node:fs/promises";
import { expect, test } from "vitest";
import { writesPlan } from "../world/script.ts";
import { until } from "../world/until.ts";
import { aWorld } from "./journey.ts";
import { issue, oneTaskPlan } from "./sample.ts";

const model = { planner: writesPlan(oneTaskPlan) };
const REDELIVER = "POST /app/hook/deliveries/{delivery_id}/attempts";

/** Its `sweep` starts the server again, and gives the routes of all that the app then asks of GitHub. */
async function aSweptWorld(options = {}) {
  const world = await aWorld({ model, ...options });
  const { github, log, restart, settled } = world;
  const sweeps = () => log().split("Swept GitHub").length - 1;
  await until("the first sweep is over", sweeps);

  async function sweep(how: Parameters<typeof restart>[0] = {}) {
    const [before, requests] = [sweeps(), github.requests.length];
    await restart({ redeliverable: true, ...how });
    await until("a sweep is over", () => sweeps() > before);
    await settled();
    return github.requests.slice(requests).flatMap(({ actor, route }) => (actor === "app" ? route : []));
  }

  async function unheard<T>(act: () => Promise<T>) {
    github.holdDeliveries();
    const done = await act();
    await github.releaseDeliveries({ drop: true });
    return done;
  }
  return { ...world, sweep, sweeps, unheard };
}

test("a label that was never delivered is found, and judged like any other", async () => {
  const { github, maintainer, outsider, sweep, unheard, conversations, settled } = await aSweptWorld({
    settings: "label: needs plan",
  });
  github.setPermission("outsider", "triage");
  const [plain, byOutsider, edited, retitled, otherLabel] = await unheard(async () => {
    const numbers = [
      await maintainer.openIssue(issue.title, issue.body, ["Needs-Plan"]),
      await outsider.openIssue("Mine", "Do it.", ["needs plan"]),
      await outsider.openIssue("Edited", "Harmless."),
      await outsider.openIssue("Retitled", "Harmless."),
      await maintainer.openIssue("Other", "Not this label.", ["plan first"]),
    ];
    for (const [issue_number, edit] of [
      [numbers[2], { body: "Smuggled." }],
      [numbers[3], { title: "Smuggled" }],
    ] as const) {
      await maintainer.label(issue_number, "needs plan");
      await outsider.octokit.rest.issues.update({ ...outsider.at, issue_number, ...edit });
    }
    return numbers;
  });
  await sweep();

  expect((await maintainer.pulls()).map(({ head }) => head.ref)).toEqual([`planfirst/${plain}-add-a-banner`]);
  expect(conversations("planner").map(({ assignment }) => assignment)).toEqual([expect.stringContaining(issue.body)]);
  expect(await maintainer.appComments(byOutsider)).toEqual([expect.stringContaining("Only maintainers")]);
  expect(await maintainer.appComments(otherLabel)).toEqual([]);
  for (const number of [edited, retitled]) {
    expect(await maintainer.appComments(number)).toEqual([expect.stringMatching(/edited since.*put it on again/)]);
  }

  await maintainer.octokit.rest.issues.removeLabel({ ...maintainer.at, issue_number: edited, name: "needs plan" });
  await maintainer.label(edited, "needs plan");
  await settled();
  expect(await maintainer.pulls()).toHaveLength(2);
});

test("history costs a sweep nothing and starts nothing, with the old database or an empty one", async () => {
  const world = await aSweptWorld();
  const { github, maintainer, outsider, sweep, settled, writes, conversations } = world;
  const setState = (issue_number, state) =>
    maintainer.octokit.rest.issues.update({ ...maintainer.at, issue_number, state });
  await maintainer.octokit.rest.issues.createLabel({ ...maintainer.at, name: "plan first" });
  const withoutHistory = await sweep();

  github.setPermission("outsider", "triage");
  const ended = await maintainer.openIssue(issue.title, issue.body, ["plan first"]);
  await maintainer.awaitPull(ended);
  for (const state of ["closed", "open"]) {
    await setState(ended, state);
    await settled();
  }
  for (let count = 0; count < 5; count++) {
    await outsider.openIssue("Refused", "", ["plan first"]);
    await setState(await maintainer.openIssue("Closed", ""), "closed");
  }
  await settled();
  github.setPermission("outsider", "write");
  const written = writes().length;

  expect(await sweep()).toEqual(withoutHistory);
  await sweep({ meanwhile: () => rm(world.settings.PLANFIRST_DATA_DIR, { recursive: true }) });
  expect(await sweep()).toEqual(withoutHistory);
  expect([writes().length, conversations("planner").length]).toEqual([written, 1]);
  expect(withoutHistory).toHaveLength(9);
});

test("the timer finds a label, and its late webhook starts no second run", async () => {
  const { github, maintainer, conversations, log } = await aSweptWorld({ env: { PLANFIRST_SWEEP_SECONDS: "1" } });
  github.holdDeliveries();
  const number = await maintainer.openIssue(issue.title, issue.body, ["plan first"]);
  const pull = await maintainer.awaitPull(number);

  // GitHub dates the webhook by the issue's last update, which can be later than the event.
  const { payload } = github.deliveries.find(({ action }) => action === "labeled");
  payload.issue.updated_at = new Date(Date.parse(payload.issue.updated_at) + 1000).toISOString();
  await github.releaseDeliveries();
  await maintainer.say(pull, "/plan help");
  await until("the app has answered", async () => (await maintainer.messages(pull)).length > 0);

  expect((await maintainer.pulls()).map(({ state }) => state)).toEqual(["open"]);
  expect(conversations("planner")).toHaveLength(1);
  expect(log()).not.toContain("Could not sweep");
});

test("each webhook that failed is asked for once, unless it has arrived since", async () => {
  const { github, maintainer, sweep, conversations } = await aSweptWorld();
  const [chatty, commanded, edited] = [
    await maintainer.openIssue("Chatty", ""),
    await maintainer.openIssue(issue.title, issue.body),
    await maintainer.openIssue("Edited", "As it was labelled."),
  ];
  await github.settled();
  const count = (routes, wanted) => routes.filter((route) => route === wanted).length;

  const first = await sweep({
    async meanwhile() {
      await maintainer.say(commanded, "/plan Keep it small.");
      await maintainer.label(edited);
      await maintainer.octokit.rest.issues.update({ ...maintainer.at, issue_number: edited, body: "Changed." });
      for (let index = 0; index < 100; index++) await maintainer.say(chatty, `Remark ${index}`);
    },
  });

  const failed = github.deliveries.filter(({ status }) => status === "failed");
  expect([failed.length, count(first, REDELIVER), count(first, "GET /app/hook/deliveries")]).toEqual([103, 103, 2]);
  for (const { guid } of failed) {
    expect(github.deliveries.filter((each) => each.guid === guid).map(({ status }) => status)).toEqual(["failed", 200]);
  }
  expect(
    conversations("planner")
      .map(({ assignment }) => assignment)
      .sort(),
  ).toEqual([expect.stringContaining("Keep it small."), expect.stringContaining("As it was labelled.")]);
  expect(await maintainer.messages(edited)).toEqual([]);

  github.faults.failNext({ route: REDELIVER, status: 502 });
  expect(count(await sweep({ meanwhile: () => maintainer.say(chatty, "One more") }), REDELIVER)).toBe(1);
  expect(count(await sweep(), REDELIVER)).toBe(1);
  expect(github.deliveries.at(-1)).toMatchObject({ status: 200, payload: { comment: { body: "One more" } } });
  expect(count(await sweep(), REDELIVER)).toBe(0);
});
