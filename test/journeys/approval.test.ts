import { expect, test } from "vitest";
import { feedbackOf, taskOf, writesFiles, writesPlan } from "../world/script.ts";
import { gate } from "../world/until.ts";
import { aPlanInReview, type JourneyOptions } from "./journey.ts";
import { honestModel, oneTaskPlan, solutions } from "./sample.ts";

const aSmallPlan = (options: JourneyOptions = {}) =>
  aPlanInReview({ ...options, model: { planner: writesPlan(oneTaskPlan), ...options.model } });

const withFonts = (text: string) => text.replace("Colours.", "Fonts.");

test("an approval by a reader, or of an older plan, starts nothing and is told why", async () => {
  const { maintainer, reviewer, outsider, pull, settled, model } = await aSmallPlan();
  const modelCalls = model.requests.length;
  const first = (await maintainer.pull(pull)).head.sha;

  await outsider.approve(pull);
  await outsider.comment(pull, { on: "Colours.", body: "Add colours." });
  await settled();
  const second = await maintainer.editPlan(pull, withFonts);
  await reviewer.approve(pull, { commit: first });
  await settled();
  await maintainer.editPlan(pull, () => oneTaskPlan);
  await settled();

  expect(await maintainer.messages(pull)).toEqual([
    expect.stringMatching(/^@outsider Only maintainers/),
    expect.stringMatching(`^@reviewer .*the plan changed in ${second.slice(0, 7)}.*approve again`),
  ]);
  expect(model.requests).toHaveLength(modelCalls);
  expect(await maintainer.verdicts(pull)).toEqual({ planfirst: "action_required" });

  await reviewer.approve(pull);
  await settled();
  expect((await maintainer.pull(pull)).draft).toBe(false);
  expect((await maintainer.reviews(pull)).filter(({ state }) => state === "APPROVED")).toEqual([]);
});

test("an approval that GitHub re-points to a newer plan starts nothing, with its webhook late or lost", async () => {
  const { github, maintainer, reviewer, pull, settled, restart, conversations } = await aSmallPlan();
  github.faults.repointApprovals = true;

  github.holdDeliveries();
  await reviewer.approve(pull);
  await maintainer.editPlan(pull, withFonts);
  await github.releaseDeliveries({ order: "reversed" });
  await settled();
  expect(await maintainer.messages(pull)).toEqual([expect.stringMatching(/^@reviewer .*older plan/)]);

  await restart({
    async meanwhile() {
      await maintainer.editPlan(pull, () => oneTaskPlan);
      await maintainer.approve(pull);
      await maintainer.editPlan(pull, withFonts);
    },
  });
  await settled();
  expect((await maintainer.appComments(pull)).join("\n")).toMatch(/@maintainer .*older plan|must be given again/);
  expect(conversations("implementer")).toEqual([]);

  await restart({ meanwhile: () => maintainer.approve(pull) });
  await settled();
  expect(conversations("implementer")).toHaveLength(1);
});

test("the work waits for the quorum, which counts people and only the current plan", async () => {
  const { maintainer, reviewer, pull, settled, conversations } = await aSmallPlan({ settings: "approvals: 2\n" });

  await reviewer.approve(pull);
  await reviewer.approve(pull);
  await settled();
  expect(await maintainer.status(pull)).toContain("1 of 2 approvals (reviewer)");

  await maintainer.comment(pull, { on: "Colours.", body: 'Replace "Colours." with "Fonts."' });
  await settled();
  expect((await maintainer.pull(pull)).requested_reviewers.map(({ login }) => login)).toContain("reviewer");
  await maintainer.approve(pull);
  await settled();
  expect((await maintainer.messages(pull)).at(-1)).toContain("1 of 2 approvals (maintainer)");
  expect(conversations("implementer")).toEqual([]);

  await reviewer.approve(pull);
  await settled();
  expect((await maintainer.pull(pull)).body).toContain("approved by reviewer and maintainer");
  expect(conversations("implementer")).toHaveLength(1);
});

test("a request for changes holds an approval up until it is dismissed", async () => {
  const { maintainer, reviewer, pull, settled, conversations } = await aSmallPlan();

  const { id: review_id } = await reviewer.review(pull, "REQUEST_CHANGES", { body: "Is this needed?" });
  await settled();
  await maintainer.approve(pull);
  await settled();
  expect((await maintainer.messages(pull)).at(-1)).toMatch(/^@maintainer .*reviewer requested changes/s);
  expect(conversations("implementer")).toEqual([]);

  const dismissal = { ...maintainer.at, pull_number: pull, review_id, message: "It is." };
  await maintainer.octokit.rest.pulls.dismissReview(dismissal);
  await settled();
  expect((await maintainer.pull(pull)).draft).toBe(false);
});

test("an approval's comments and the feedback of a dropped revision reach the implementer, and get replies", async () => {
  const held = gate();
  const { maintainer, reviewer, pull, settled, conversations } = await aSmallPlan({
    model: {
      reviser: (conversation) => held.pass().then(() => honestModel.reviser(conversation)),
      implementer: (conversation) =>
        writesFiles(solutions.T1, {
          replies: feedbackOf(conversation)
            .filter(({ text }) => text.includes("cache client"))
            .map(({ id }) => ({ id, outcome: "changed", text: "It is reused." })),
        }),
    },
  });

  await reviewer.comment(pull, { on: "Colours.", body: 'Replace "Colours." with "Fonts."' });
  await held.reached;
  await maintainer.approve(pull, {
    body: "Keep it short.",
    comments: [{ on: "Turn", body: "reuse the cache client" }],
  });
  await settled();
  held.open();
  await settled();

  expect(conversations("reviser")).toHaveLength(1);
  expect(feedbackOf(conversations("implementer")[0])).toHaveLength(3);
  expect((await maintainer.plan(pull)).text).toBe(oneTaskPlan);
  expect(await maintainer.threads(pull)).toEqual([
    { resolved: false, comments: [expect.any(String), expect.stringContaining("reported nothing on this")] },
    { resolved: true, comments: ["reuse the cache client", expect.stringContaining("It is reused.")] },
  ]);
  expect(await maintainer.messages(pull)).toEqual([expect.stringContaining("Keep it short.")]);
  expect((await maintainer.pull(pull)).draft).toBe(false);
});

test("a plan that a person broke shows every problem on its line, and cannot be approved", async () => {
  const { maintainer, pull, settled, conversations } = await aSmallPlan();
  const outside = Array.from({ length: 60 }, (_, index) => `- Create: \`../outside-${index}.js\`\n`).join("");
  const broken = oneTaskPlan.replace("- Estimate", `${outside}- Estimate`);

  await maintainer.editPlan(pull, () => broken);
  await maintainer.approve(pull);
  await settled();

  const { planfirst } = await maintainer.checks(pull);
  const errors = (await maintainer.annotations(planfirst.id)).filter((each) => each.annotation_level === "failure");
  const brokenLines = broken.split("\n").flatMap((line, index) => (line.includes("../outside") ? index + 1 : []));
  expect(planfirst.conclusion).toBe("failure");
  expect(errors.map(({ start_line }) => start_line)).toEqual(brokenLines);
  expect(await maintainer.messages(pull)).toEqual([expect.stringMatching(/^@maintainer .*60 errors/s)]);

  await maintainer.editPlan(pull, () => oneTaskPlan);
  await settled();
  expect(await maintainer.verdicts(pull)).toEqual({ planfirst: "action_required" });
  expect(conversations("implementer")).toEqual([]);
});

test.each([
  { status: 403, way: "a person dismisses it" },
  { status: 422, way: "a resume dismisses it" },
])("a dismissal refused with $status keeps the draft until $way", async ({ status }) => {
  const { github, maintainer, pull, settled } = await aSmallPlan();
  github.faults.refuseDismissals = status;

  const { id: review_id } = await maintainer.approve(pull);
  await settled();
  expect((await maintainer.pull(pull)).draft).toBe(true);
  expect(await maintainer.verdicts(pull)).toMatchObject({ planfirst: "action_required", T1: "success" });
  expect(await maintainer.messages(pull)).toEqual([expect.stringMatching(/refused to dismiss.*stays a draft/)]);

  github.faults.refuseDismissals = false;
  const dismissal = { ...maintainer.at, pull_number: pull, review_id, message: "That was for the plan." };
  await (status === 403
    ? maintainer.octokit.rest.pulls.dismissReview(dismissal)
    : maintainer.say(pull, "/plan resume"));
  await settled();
  expect((await maintainer.pull(pull)).draft).toBe(false);
  expect(await maintainer.verdicts(pull)).toMatchObject({ planfirst: "success" });
});

test("GitHub's own dismissal of stale approvals cancels nothing", async () => {
  const { github, maintainer, pull, settled } = await aSmallPlan();
  github.faults.dismissStaleApprovals = true;
  github.faults.refuseDismissals = 403;

  await maintainer.approve(pull);
  await settled();

  expect((await maintainer.reviews(pull)).map(({ state }) => state)).toEqual(["DISMISSED"]);
  expect((await maintainer.pull(pull)).draft).toBe(false);
});

test("an approval during the work is dismissed and disturbs nothing, and one of the finished code stands", async () => {
  const held = gate();
  const { maintainer, reviewer, outsider, pull, settled, conversations } = await aSmallPlan({
    model: { implementer: () => held.pass().then(() => writesFiles(solutions.T1)) },
  });
  await maintainer.approve(pull);
  await held.reached;

  await reviewer.approve(pull, { comments: [{ on: "Turn", body: "Mind the locale." }] });
  await settled({ despiteJobs: true });
  const [{ id: comment_id }] = await reviewer.reviewComments(pull);
  await reviewer.octokit.rest.pulls.updateReviewComment({ ...reviewer.at, comment_id, body: "Mind Turkish." });
  await settled({ despiteJobs: true });
  held.open();
  await settled();
  await reviewer.approve(pull, { body: "Good." });
  await outsider.approve(pull);
  await settled();

  const states = (await maintainer.reviews(pull)).map(({ state }) => state).filter((state) => state !== "COMMENTED");
  expect(states).toEqual(["DISMISSED", "DISMISSED", "APPROVED", "APPROVED"]);
  expect([conversations("reviser"), conversations("implementer").map(taskOf)]).toEqual([[], ["T1", "Follow-up"]]);
  expect((await maintainer.threads(pull))[0].comments).toEqual([
    "Mind Turkish.",
    expect.stringContaining("**Noted.**"),
  ]);
  expect(await maintainer.messages(pull)).toEqual([]);
  expect((await maintainer.pull(pull)).draft).toBe(false);
});
