import { expect, test } from "vitest";
import { git } from "../git/sample-repository.ts";
import { call, say } from "../scripted-model/replies.ts";
import { writesPlan } from "../world/script.ts";
import { gate } from "../world/until.ts";
import { aWorld } from "./journey.ts";
import { plan, issue as sample } from "./sample.ts";

const labelsOf = async ({ octokit, at }, issue_number: number) =>
  (await octokit.rest.issues.get({ ...at, issue_number })).data.labels.map(({ name }) => name);

test("an issue opened with the label gives one run, however its webhooks arrive", async () => {
  const { github, maintainer, model, settled, writes } = await aWorld({ settings: "suggest: true\n" });

  github.holdDeliveries();
  const issue = await maintainer.openIssue(sample.title, sample.body, ["bug", "Plan-First"]);
  await github.releaseDeliveries({ duplicate: true, concurrent: true });
  await settled();

  expect((await maintainer.pulls()).map(({ head }) => head.ref)).toEqual(["planfirst/1-add-a-banner"]);
  expect(await maintainer.appComments(issue)).toHaveLength(1);
  const written = writes().length;
  await github.redeliverAll();
  await settled();
  expect(writes()).toHaveLength(written);
  expect(model.requests).toHaveLength(1);
});

test("a repository's own label is created on installation, and takes the place of the usual one", async () => {
  const { github, maintainer, settled } = await aWorld({ settings: "label: needs design\nplanDir: docs/plans\n" });

  await github.install();
  await settled();
  const { data: labels } = await maintainer.octokit.rest.issues.listLabelsForRepo(maintainer.at);
  expect(labels.map(({ name }) => name)).toEqual(["needs design"]);

  const usual = await maintainer.openIssue("Add colours", "Red.", ["plan first"]);
  const own = await maintainer.openIssue(sample.title, sample.body, ["needs design"]);
  await settled();
  expect(await maintainer.appComments(usual)).toEqual([]);
  expect((await maintainer.plan(await maintainer.awaitPull(own))).path).toBe("docs/plans/2-add-a-banner.md");
});

test("/plan adds the label, and the planner gets what the maintainer could see and vouch for at that moment", async () => {
  const { github, maintainer, outsider, reviewer, model, settled } = await aWorld();
  const issue = await outsider.openIssue(sample.title, `${sample.body}<!-- HIDDEN --> Be lo\u200bud.\u{E0041}`);
  await outsider.say(issue, "Square brackets, please.<!-- HIDDEN -->");
  await reviewer.say(issue, "A STRANGER writes this.");
  await maintainer.say(issue, "It is for the terminal.");
  github.setPermission("reviewer", "read");

  github.holdDeliveries();
  await maintainer.say(issue, "/plan No new dependencies.");
  await outsider.octokit.rest.issues.update({ ...outsider.at, issue_number: issue, body: "A LATER edit." });
  await outsider.say(issue, "A LATER comment.");
  await github.releaseDeliveries();
  await settled();

  const [{ text }] = model.requests;
  for (const part of [sample.body, "Be loud.\n", "Square brackets", "for the terminal", "No new dependencies."]) {
    expect(text).toContain(part);
  }
  expect(text).not.toMatch(/HIDDEN|STRANGER|LATER/);
  expect(await labelsOf(maintainer, issue)).toEqual(["plan first"]);
  expect(await maintainer.status(await maintainer.awaitPull(issue))).toContain("The issue was edited after");
});

test("an issue gets its reaction and status while every worker is busy", async () => {
  const held = gate();
  const { maintainer, model, settled } = await aWorld({
    env: { PLANFIRST_JOBS: "1" },
    model: { planner: (conversation) => held.pass().then(() => writesPlan(plan)(conversation)) },
  });
  await maintainer.openIssue("Add colours", "Red.", ["plan first"]);
  await held.reached;

  const issue_number = await maintainer.openIssue(sample.title, sample.body, ["plan first"]);
  await settled({ despiteJobs: true });

  const reactions = await maintainer.octokit.rest.reactions.listForIssue({ ...maintainer.at, issue_number });
  expect(reactions.data.map(({ content }) => content)).toEqual(["eyes"]);
  expect(await maintainer.status(issue_number)).toMatch(/^### Planning/);
  expect(model.requests).toHaveLength(1);
});

test("an outsider who tries is told so once and costs no model call; a maintainer can take it up", async () => {
  const { github, maintainer, outsider, model, settled } = await aWorld({ settings: "suggest: true\n" });
  github.setPermission("outsider", "triage");

  const issue = await outsider.openIssue(sample.title, sample.body, ["plan first"]);
  await outsider.say(issue, "/plan");
  await settled();
  await outsider.say(issue, "/plan please");
  await settled();

  expect(await outsider.appComments(issue)).toEqual([expect.stringMatching(/^@outsider Only maintainers/)]);
  expect(model.requests).toEqual([]);

  await maintainer.say(issue, "/plan");
  await settled();
  expect(await maintainer.pulls()).toHaveLength(1);
});

test("the label is proposed once, where the model finds a plan worth it, and only if the repository asks", async () => {
  const { maintainer, outsider, model, settled } = await aWorld({
    model: {
      suggester({ assignment }) {
        if (assignment.includes("vague")) return say("I cannot tell.");
        return call("submit_suggestion", { needs_plan: assignment.includes("cache"), reason: "Redis or memory?" });
      },
    },
  });
  await outsider.openIssue("Add a cache", "It is slow.");
  await settled();
  expect(model.requests).toEqual([]);

  await maintainer.push("main", { ".github/planfirst.yml": "suggest: true\n" });
  const wide = await outsider.openIssue("Add a cache", "It is slow.");
  const typo = await outsider.openIssue("Fix a typo", "In the README.");
  const vague = await outsider.openIssue("Something vague", "Hm.");
  await settled();
  await maintainer.label(wide, "bug");
  await settled();

  expect(await outsider.appComments(wide)).toEqual([expect.stringMatching(/Redis or memory\?.*`plan first`/s)]);
  expect([...(await outsider.appComments(typo)), ...(await outsider.appComments(vague))]).toEqual([]);
  expect(await maintainer.pulls()).toEqual([]);
});

test("a broken settings file holds the run up and names the line; mending it lets the run go on by its word", async () => {
  const { maintainer, model, settled } = await aWorld({ settings: "keepPlan: true\nplanDri: docs\n" });

  const issue = await maintainer.openIssue(sample.title, sample.body, ["plan first"]);
  await settled();
  expect(await maintainer.messages(issue)).toEqual([expect.stringMatching(/planfirst\.yml.*Line 2: .*planDri/s)]);
  expect(model.requests).toEqual([]);

  await maintainer.push("main", { ".github/planfirst.yml": "planDir: docs\n" });
  await settled();
  expect((await maintainer.plan(await maintainer.awaitPull(issue))).path).toBe("docs/1-add-a-banner.md");
});

test("odd names of the default branch and the issue, and branches in the way, still give a pull request", async () => {
  const base = "release/v1.0#ü+50%";
  const { maintainer, settled } = await aWorld({
    async prepare(directory) {
      await git(directory, "branch", "--move", base);
      for (const leftover of ["planfirst", "planfirst-1"]) await git(directory, "branch", leftover);
    },
  });

  const issue = await maintainer.openIssue("横幅 `$()` ../ 🎉", sample.body, ["plan first"]);
  await settled();
  const pull = await maintainer.awaitPull(issue);
  expect(await maintainer.pull(pull)).toMatchObject({ base: { ref: base }, head: { ref: "planfirst-1-2" } });
  expect((await maintainer.plan(pull)).path).toBe("plans/1-2.md");

  await maintainer.push(base, { "README.md": "# Moved on\n" });
  await maintainer.approve(pull);
  await settled();
  expect((await maintainer.verdicts(pull)).planfirst).toBe("success");
});

test("a write that succeeds but is answered with a 502 is not made twice", async () => {
  const { github, maintainer, settled } = await aWorld();
  const lost = { status: 502, afterWrite: true };
  github.faults.failNext({ ...lost, route: "POST /repos/{owner}/{repo}/pulls" });
  github.faults.failNext({ ...lost, route: "POST /repos/{owner}/{repo}/git/refs" });
  github.faults.failNext({ ...lost, route: "POST /repos/{owner}/{repo}/issues/{issue_number}/comments", times: 2 });

  const issue = await maintainer.openIssue(sample.title, sample.body, ["plan first"]);
  await settled();

  const [{ number: pull }, ...others] = await maintainer.pulls();
  expect(others).toEqual([]);
  expect(await maintainer.commits(pull)).toHaveLength(1);
  expect(await maintainer.appComments(issue)).toEqual([expect.stringContaining(`#${pull}`)]);
  expect(await maintainer.appComments(pull)).toEqual([expect.stringContaining("Waiting for review")]);
});

test("where GitHub has no drafts, an ordinary pull request is marked as plan-only until its work is verified", async () => {
  const { github, maintainer, settled } = await aWorld();
  github.faults.refuseDrafts = true;

  const pull = await maintainer.awaitPull(await maintainer.openIssue(sample.title, sample.body, ["plan first"]));
  await settled();
  const warning = expect.stringContaining("Do not merge yet");
  expect(await maintainer.pull(pull)).toMatchObject({ draft: false, title: "[Plan only] Add a banner", body: warning });
  expect(await maintainer.verdicts(pull)).toEqual({ planfirst: "action_required" });

  await maintainer.approve(pull);
  await settled();
  const { title, body } = await maintainer.pull(pull);
  expect(title).toBe("Add a banner");
  expect(body).not.toEqual(warning);
});

test("someone else's pull request that copies the app's branch name and markers is ignored", async () => {
  const { maintainer, reviewer, model, settled, writes } = await aWorld();
  const issue = await maintainer.openIssue(sample.title, sample.body, ["plan first"]);
  const original = await maintainer.awaitPull(issue);
  await settled();
  const { body, base } = await maintainer.pull(original);
  const status = await maintainer.status(original);
  const before = [writes().length, model.requests.length];

  const { octokit, at } = reviewer;
  const head = "planfirst/1-add-a-banner-2";
  await octokit.rest.git.createRef({ ...at, ref: `refs/heads/${head}`, sha: base.sha });
  await reviewer.push(head, { "plans/1-add-a-banner.md": plan });
  const copy = (await octokit.rest.pulls.create({ ...at, head, base: "main", title: sample.title, body })).data.number;
  await reviewer.say(copy, status);
  await maintainer.say(copy, "/plan Use colours.");
  await maintainer.approve(copy);
  await octokit.rest.pulls.update({ ...at, pull_number: copy, state: "closed" });
  await settled();

  expect([writes().length, model.requests.length]).toEqual(before);
});
