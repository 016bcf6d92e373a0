import { expect, test } from "vitest";
import { call } from "../scripted-model/replies.ts";
import { awkward } from "../stand-in/stand-in.ts";
import { attemptOf, planPathOf, taskOf, writesFiles } from "../world/script.ts";
import { gate } from "../world/until.ts";
import { anApprovedPlan, aPlanInReview } from "./journey.ts";
import { brokenShout, plan, solutions } from "./sample.ts";

test("a label opens a draft pull request that holds the plan alone", async () => {
  const { maintainer, issue, pull, branch, conversations } = await aPlanInReview();

  expect(branch).toBe("planfirst/1-add-a-banner");
  expect((await maintainer.files(pull)).map(({ filename }) => filename)).toEqual(["plans/1-add-a-banner.md"]);
  expect((await maintainer.plan(pull)).text).toBe(plan);
  const opened = await maintainer.pull(pull);
  expect(opened).toMatchObject({ draft: true, title: "Add a banner", base: { ref: "main" } });
  expect(opened.body).toContain("Compose the banner from two small functions.");
  expect(opened.body).not.toMatch(/closes #/i);
  expect(opened.requested_reviewers.map(({ login }) => login)).toEqual(["maintainer"]);
  expect(await maintainer.verdicts(pull)).toEqual({ planfirst: "action_required" });
  expect(await maintainer.appComments(issue)).toEqual([expect.stringContaining(`#${pull}`)]);
  expect(conversations("planner")[0].assignment).toContain("Print the greeting in capitals");
});

test("comments on the plan's lines give one revision, and a reply in each thread", async () => {
  const { maintainer, reviewer, pull, settled, conversations } = await aPlanInReview();

  await reviewer.comment(
    pull,
    { on: "Colours.", body: 'Replace "Colours." with "Colours and fonts."' },
    { on: "Put text in brackets.", body: "Does this handle empty text?" },
  );
  await settled();

  expect(conversations("reviser")).toHaveLength(1);
  expect(conversations("reviser")[0].assignment).toContain("It was written on this text:\n> Put text in brackets.");
  expect(await maintainer.commits(pull)).toHaveLength(2);
  expect((await maintainer.plan(pull)).text).toBe(plan.replace("Colours.", "Colours and fonts."));
  expect(await maintainer.threads(pull)).toEqual([
    { resolved: true, comments: [expect.any(String), expect.stringContaining("**Changed** in ")] },
    { resolved: false, comments: [expect.any(String), expect.stringContaining("**Answered.**")] },
  ]);
  expect(await maintainer.verdicts(pull)).toEqual({ planfirst: "action_required" });
});

test("an approval is recorded and dismissed, and every check is on the head from then on", async () => {
  const held = gate();
  const { maintainer, pull, settled } = await aPlanInReview({
    model: { implementer: (conversation) => held.pass().then(() => writesFiles(solutions[taskOf(conversation)])) },
  });

  await maintainer.approve(pull);
  await held.reached;
  await settled({ despiteJobs: true });

  expect((await maintainer.reviews(pull)).map(({ state }) => state)).toEqual(["DISMISSED"]);
  expect(await maintainer.status(pull)).toMatch(/\[Plan as approved\]\(.+\) by maintainer/);
  expect(await maintainer.verdicts(pull)).toEqual({
    planfirst: "in_progress",
    T1: "in_progress",
    T2: "in_progress",
    T3: "queued",
    Verification: "queued",
  });
});

test("tasks land in dependency order, each verified in its own check, and the pull request gets ready", async () => {
  const { maintainer, issue, pull, conversations } = await anApprovedPlan({ ownProcess: true, switches: awkward });

  const commits = await maintainer.commits(pull);
  const trailers = commits.slice(1).map(({ commit }) => /^Plan-Task: (.+)$/m.exec(commit.message)[1]);
  expect([trailers.slice(0, 2).sort(), trailers[2]]).toEqual([["T1", "T2"], "T3"]);
  expect(commits.every(({ commit }) => commit.verification.verified)).toBe(true);
  expect(conversations("implementer")).toHaveLength(3);

  const checks = await maintainer.checks(pull);
  expect(
    Object.values(checks)
      .map(({ name, conclusion }) => [name, conclusion])
      .sort(),
  ).toEqual([
    ["planfirst / T1: Add shout", "success"],
    ["planfirst / T2: Add frame", "success"],
    ["planfirst / T3: Add banner", "success"],
    ["planfirst / Verification", "success"],
    ["planfirst", "success"],
  ]);
  expect(checks.T3.output.summary).toContain("`node test/banner.test.js`: exit code 0");
  for (const { sha } of commits) {
    expect(Object.values(await maintainer.checksOn(sha)).filter(({ status }) => status !== "completed")).toEqual([]);
  }

  const { draft, body } = await maintainer.pull(pull);
  expect(draft).toBe(false);
  expect(body).toMatch(/## Done.*- \[x\] T1.*## Issues.*locale.*## Next steps.*P1.*P2.*- \[ \] Print a banner/s);
  expect(body).toContain(`Closes #${issue}.`);
  expect((await maintainer.messages(pull)).filter((text) => text.includes("@"))).toEqual([]);
});

test("a task that fails is given its real output, and goes on from its own work", async () => {
  const { maintainer, pull, conversations } = await anApprovedPlan({
    model: {
      implementer(conversation) {
        if (taskOf(conversation) !== "T1") return writesFiles(solutions[taskOf(conversation)]);
        return writesFiles(
          attemptOf(conversation) === 1 ? brokenShout : { "src/shout.js": solutions.T1["src/shout.js"] },
        );
      },
    },
  });

  const retry = conversations("implementer").find((conversation) => attemptOf(conversation) === 2);
  expect(retry.assignment).toContain("'whisper' == 'HI'");
  expect((await maintainer.checks(pull)).T1).toMatchObject({
    conclusion: "success",
    output: { summary: expect.stringContaining("**Attempt 1.** `node test/shout.test.js` (exit code 1) failed.") },
  });
});

test("a task that fails three times leaves a failed check with the real output, and a draft", async () => {
  const { maintainer, pull, conversations } = await anApprovedPlan({
    model: {
      implementer: (conversation) =>
        taskOf(conversation) === "T1"
          ? writesFiles(brokenShout, { summary: "All tests pass." })
          : writesFiles(solutions[taskOf(conversation)]),
    },
  });

  expect(conversations("implementer").map(taskOf).sort()).toEqual(["T1", "T1", "T1", "T2"]);
  expect(await maintainer.verdicts(pull)).toEqual({
    planfirst: "action_required",
    T1: "failure",
    T2: "success",
    T3: "cancelled",
    Verification: "cancelled",
  });
  expect((await maintainer.checks(pull)).T1.output.summary).toContain("'whisper' == 'HI'");
  expect((await maintainer.pull(pull)).draft).toBe(true);
  expect((await maintainer.files(pull)).map(({ filename }) => filename)).not.toContain("src/shout.js");
  expect(await maintainer.messages(pull)).toEqual([expect.stringMatching(/^@maintainer T1 failed three times/)]);
});

test("a question alone makes no commit, even if the planner edits while it answers", async () => {
  const replies = [{ id: "F1", outcome: "answered", text: "It does." }];
  const { maintainer, pull, settled } = await aPlanInReview({
    model: {
      reviser: (conversation) => [
        call("write_file", { path: planPathOf(conversation), content: plan.replace("Colours.", "Nothing.") }),
        call("submit_plan", { replies }),
      ],
    },
  });

  await maintainer.comment(pull, { on: "Put text in brackets.", body: "Does this handle empty text?" });
  await settled();

  expect(await maintainer.commits(pull)).toHaveLength(1);
  expect((await maintainer.threads(pull))[0].comments[1]).toContain("**Answered.**");
});
