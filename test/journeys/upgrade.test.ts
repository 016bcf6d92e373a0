import { readdirSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { expect, test } from "vitest";
import { restoreWorld } from "../store/fixtures/saved-world.ts";
import { env, files, model, stageOf, titleOf, workOf } from "../store/fixtures/stages.ts";
import { asOperator } from "../web/site/operator.ts";
import { until } from "../world/until.ts";
import { aPlanInReview, aWorld } from "./journey.ts";
import * as sample from "./sample.ts";

// A failure here means that an upgrade would strand users' runs, repeat their work, or tell them something twice.

const fixtures = join(import.meta.dirname, "../store/fixtures");
const recordings = readdirSync(fixtures).filter((name) => name.endsWith("-stages.v8.br"));

/** All that the model may still be asked for, at each stage. */
const workLeft = {
  planning: ["planner", "T1", "reviewer", "summariser"],
  asking: ["planner", "T1", "reviewer", "summariser"],
  "in-review": ["T1", "reviewer", "summariser"],
  revising: ["reviser", "T1", "reviewer", "summariser"],
  "half-done": ["T2", "reviewer", "summariser"],
  retried: ["T2", "reviewer", "summariser"],
  committed: ["reviewer", "summariser"],
  blocked: ["T1", "reviewer", "summariser"],
  "weaker-tests": ["reviewer", "summariser"],
  "failing-base": ["reviewer", "summariser"],
  stopped: ["T2", "reviewer", "summariser"],
  summarising: ["reviewer", "summariser"],
  "follow-up": ["Follow-up"],
  done: [],
  ended: [],
};
const stages = Object.keys(workLeft);
const atRest = ["asking", "in-review", "blocked", "weaker-tests", "failing-base", "stopped", "done", "ended"];

const byStage = async (some: string[], read) =>
  Object.fromEntries(await Promise.all(some.map(async (stage) => [stage, await read(stage)])));

test.each(recordings)("the runs in %s are finished, with no work done again and nothing said twice", async (name) => {
  const world = await aWorld({ files, model, env });
  const { maintainer, github, settled } = world;
  // A run's pull request has the title of its issue, and comes after it.
  const pages = (stage: string) => github.hub.issues.filter(({ title }) => title.includes(titleOf(stage)));
  const [issue, pull] = [(stage) => pages(stage)[0].number, (stage) => pages(stage)[1].number];
  const comments = async (stage: string) => pages(stage).flatMap((page) => page.comments.map(({ id }) => id));
  const commits = async (stage: string) => (pages(stage)[1]?.changes.commits ?? []).map(({ sha }) => sha);
  const asked = async (stage: string) =>
    world.model.requests.filter((request) => request.step === 0 && stageOf(request) === stage).map(workOf);

  let before = null;
  await world.restart({
    async meanwhile() {
      await restoreWorld(world, join(fixtures, name));
      before = { comments: await byStage(atRest, comments), commits: await byStage(stages, commits) };
    },
  });
  // The sweep wakes a few runs at a time, so the store can look idle before it has come to all.
  await maintainer.awaitPull(issue("planning"));
  await settled();
  expect(await byStage(atRest, comments)).toEqual(before.comments);
  // Work that is built and not yet finished gets the review, which the release did not have.
  const built = ["weaker-tests", "failing-base"];
  expect(await byStage(atRest, asked)).toEqual(
    await byStage(atRest, (stage) => (built.includes(stage) ? ["reviewer"] : [])),
  );

  const get = await asOperator(world);
  for (const stage of stages) {
    const page = await get(`${world.url}/runs/${github.repo}/${issue(stage)}/1`);
    expect([page.status, await page.text()], stage).toEqual([200, expect.stringContaining(titleOf(stage))]);
  }

  await maintainer.say(issue("asking"), "Square ones.");
  await maintainer.say(pull("blocked"), "/plan retry T1");
  await maintainer.say(pull("weaker-tests"), "/plan accept T1");
  await maintainer.say(pull("failing-base"), "/plan accept");
  await maintainer.say(pull("stopped"), "/plan resume");
  await settled();
  for (const stage of ["planning", "asking", "in-review", "revising"]) await maintainer.approve(pull(stage));
  await settled();

  expect(await byStage(stages, asked)).toEqual(workLeft);
  expect(world.log()).not.toContain("UnreadableRow");
  const ended = await world.stored("SELECT pull FROM runs WHERE live = 0");
  expect(ended.map((run) => run.pull)).toEqual([pull("ended")]);
  for (const stage of stages) {
    const { draft, state } = await maintainer.pull(pull(stage));
    const outcome = { draft, state, check: (await maintainer.verdicts(pull(stage))).planfirst };
    expect(outcome, stage).toEqual({ draft: false, state: "open", check: "success" });
    expect((await commits(stage)).slice(0, before.commits[stage].length), stage).toEqual(before.commits[stage]);

    for (const page of pages(stage)) {
      const posts = [...page.comments, ...(page.threads ?? []).flatMap((thread) => thread.comments)];
      // Without its hidden marker, since a comment that is posted again would have another.
      const said = posts.filter(({ user }) => user.type === "Bot").map(({ body }) => body.replace(/<!--.*?-->/gs, ""));
      expect(said, stage).toEqual([...new Set(said)]);
      expect(said.filter((body) => body.startsWith("### ")).length, stage).toBeLessThanOrEqual(1);
    }
  }
});

test("a run that a newer version stored is reported, holds up nothing else, and gets no free pass", async () => {
  const world = await aPlanInReview({ settings: "requiredCheck: true\n" });
  const { maintainer, github, pull } = world;
  const { git, pulls } = maintainer.octokit.rest;
  const newer = '{"formatVersion":999,"value":"private"}';
  let second = null;
  await world.restart({
    async meanwhile() {
      const database = new Database(join(world.settings.PLANFIRST_DATA_DIR, "planfirst.db"));
      database.prepare("UPDATE runs SET intent = ?").run([newer]);
      database.close();
      // Its webhook is lost, so only the sweep can find it.
      second = await maintainer.openIssue(sample.issue.title, sample.issue.body, ["plan first"]);
    },
  });
  await maintainer.awaitPull(second);

  const planHead = (await maintainer.pull(pull)).head.sha;
  for (const head of ["copy", "typo"]) {
    await git.createRef({ ...maintainer.at, ref: `refs/heads/${head}`, sha: planHead });
    if (head === "typo") await maintainer.push(head, { "README.md": "# Greeter\n" });
    await pulls.create({ ...maintainer.at, head, base: "main", title: "By hand" });
    await github.settled();
  }
  await until("the other pull request passes", async () => (await maintainer.checksOn("typo")).planfirst);
  expect(await maintainer.verdicts(pull)).toEqual({ planfirst: "action_required" });

  github.changeInstallation("unsuspend");
  await github.settled();
  expect(github.deliveries.findLast(({ event }) => event === "installation").status).toBe(200);

  await until("the row is reported", () => /runs\.intent in row \d+#1\/1: a newer version/.test(world.log()));
  expect(world.log()).not.toContain('"private');
  expect(await world.stored("SELECT intent FROM runs")).toContainEqual({ intent: newer });
});
