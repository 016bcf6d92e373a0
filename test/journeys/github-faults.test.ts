import { expect, test } from "vitest";
import { writesPlan } from "../world/script.ts";
import { gate, until } from "../world/until.ts";
import { aPlanInReview } from "./journey.ts";
import { honestModel, oneTaskPlan } from "./sample.ts";

const planner = writesPlan(oneTaskPlan);
const allGreen = { planfirst: "success", T1: "success", Verification: "success" };

/** An approved plan whose implementer waits at `held`. */
async function aTaskUnderWay() {
  const held = gate();
  const implementer = async (conversation) => {
    await held.pass();
    return honestModel.implementer(conversation);
  };
  const world = await aPlanInReview({ model: { planner, implementer } });
  await world.maintainer.approve(world.pull);
  await held.reached;
  await world.settled({ despiteJobs: true });
  const requestsSince = (start: number) => world.github.requests.slice(start).filter(({ actor }) => actor === "app");
  const jobsAreGone = () =>
    until("no job is left", async () => (await world.stored("SELECT 1 FROM jobs")).length === 0);
  return { ...world, held, requestsSince, jobsAreGone };
}

test("a run follows a renamed repository, in the API and in git, with the webhook or without", async () => {
  const { github, maintainer, pull, held, settled, restart, log, requestsSince } = await aTaskUnderWay();
  async function expectFollowUpUnder(name: string) {
    const start = github.requests.length;
    await maintainer.push((await maintainer.pull(pull)).head.ref, { [`${name}.txt`]: "By hand.\n" });
    await settled();
    expect(await maintainer.verdicts(pull)).toEqual(allGreen);
    expect(requestsSince(start).filter(({ status }) => status === 301 || status === 307)).toEqual([]);
    expect(requestsSince(start).map(({ path }) => path)).toContain(`/example-org/${name}.git/git-upload-pack`);
  }

  github.holdDeliveries();
  github.rename("unannounced");
  await github.releaseDeliveries({ drop: true });
  held.open();
  await settled();
  expect(await maintainer.verdicts(pull)).toEqual(allGreen);
  expect(requestsSince(0).map(({ status }) => status)).toEqual(expect.arrayContaining([301, 307]));

  for (const [name, how] of [
    ["unannounced", () => restart().then(() => until("the sweep is over", () => log().split("Swept").length > 2))],
    ["announced", () => github.rename("announced")],
  ] as const) {
    await how();
    await settled();
    await expectFollowUpUnder(name);
  }
});

test.each(["transferred", "deleted"] as const)(
  "a run ends with a %s issue, and says so on its pull request",
  async (how) => {
    const { github, maintainer, issue, pull, settled, requestsSince } = await aTaskUnderWay();
    const start = github.requests.length;
    github.removeIssue(issue, how);
    await settled();

    expect((await maintainer.pull(pull)).state).toBe("closed");
    expect((await maintainer.messages(pull)).at(-1)).toContain("the issue was transferred or deleted");
    expect(Object.values(await maintainer.checks(pull)).map(({ status }) => status)).not.toContain("in_progress");
    expect(requestsSince(start).filter(({ status }) => status >= 300)).toEqual([]);
  },
);

test("a suspension stops the jobs and spends no attempt, and the run goes on afterwards", async () => {
  const { github, maintainer, pull, held, settled, jobsAreGone, conversations } = await aTaskUnderWay();
  github.changeInstallation("suspend");
  await jobsAreGone();
  held.open();
  await maintainer.say(pull, "/plan help");

  github.changeInstallation("unsuspend");
  await settled();
  expect(await maintainer.verdicts(pull)).toEqual(allGreen);
  expect(await maintainer.messages(pull)).toEqual([expect.stringContaining("| Command |")]);
  expect(conversations("implementer").map(({ assignment }) => assignment)).not.toContainEqual(
    expect.stringContaining("attempt 2"),
  );
});

test.each(["suspend", "deleted"] as const)(
  "after an unheard %s, a job ends and the issue waits for the sweep",
  async (change) => {
    const { github, held, stored, jobsAreGone, requestsSince } = await aTaskUnderWay();
    github.holdDeliveries();
    github.changeInstallation(change);
    await github.releaseDeliveries({ drop: true });
    const start = github.requests.length;
    held.open();
    await jobsAreGone();

    const nextLook = async () => Number((await stored("SELECT due_at FROM issues"))[0].due_at);
    await until("the issue is put aside", async () => (await nextLook()) > Date.now() + 200_000);
    expect(requestsSince(start).length).toBeLessThan(6);
    expect(await stored('SELECT 1 FROM results WHERE result LIKE \'%"kind":"fault"%\'')).toEqual([]);
  },
);

test("primary and secondary rate limits in mid-run are waited out, and nothing is lost or repeated", async () => {
  const { github, maintainer, pull, held, settled, conversations, requestsSince } = await aTaskUnderWay();
  const headers = { "retry-after": "1" };
  github.faults.failNext({ route: "POST /repos/{owner}/{repo}/git/commits", status: 403, headers });
  github.faults.failNext({ route: "POST /repos/{owner}/{repo}/issues/{issue_number}/comments", status: 429, headers });
  github.faults.spendRateLimit(3);
  await maintainer.say(pull, "/plan help");
  held.open();
  await settled();

  expect(await maintainer.verdicts(pull)).toEqual(allGreen);
  expect(await maintainer.commits(pull)).toHaveLength(2);
  expect(await maintainer.messages(pull)).toEqual([expect.stringContaining("| Command |")]);
  expect(conversations("implementer")).toHaveLength(1);
  const refused = requestsSince(0).filter(({ status }) => status === 403 || status === 429);
  expect(refused.length).toBeGreaterThanOrEqual(2);
  expect(refused.length).toBeLessThan(6);
});

test("a long rate limit in mid-task loses none of the model's work, and then holds no worker", async () => {
  const { github, maintainer, pull, held, stored, conversations } = await aTaskUnderWay();
  const route = "POST /repos/{owner}/{repo}/issues/{issue_number}/comments";
  github.faults.failNext({ route, status: 429, headers: { "retry-after": "3600" } });
  const isPutOff = async () => Number((await stored("SELECT due_at FROM issues"))[0].due_at) > Date.now() + 3_000_000;
  await maintainer.say(pull, "/plan help");
  await until("the issue is put off", isPutOff);

  held.open();
  await until("the change is stored", async () => {
    return (await stored('SELECT 1 FROM results WHERE result LIKE \'%"kind":"changed"%\'')).length > 0;
  });
  await until("the issue is put off again", isPutOff);
  expect(await stored("SELECT failures FROM issues")).toEqual([{ failures: 0 }]);
  expect(conversations("implementer")).toHaveLength(1);
});
