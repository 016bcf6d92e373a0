import { expect, test } from "vitest";
import { call } from "../scripted-model/replies.ts";
import { writesPlan } from "../world/script.ts";
import { aPlanInReview, aWorld } from "./journey.ts";
import { oneTaskPlan, plan, issue as sample } from "./sample.ts";

const questions = [
  { text: "Which brackets?", choices: ["Square", "Round", "Curly"] },
  { text: "How wide may it be?", choices: [] },
];

test("the planner's questions wait on the issue for a maintainer, across a restart, and are never put twice", async () => {
  const { maintainer, outsider, model, restart, settled } = await aWorld({
    ownProcess: true,
    model: {
      planner({ step, ...rest }) {
        if (step === 0) return call("ask_user", { questions: [...questions, { text: "Who?" }, { text: "When?" }] });
        if (step === 1) return call("ask_user", { questions });
        return writesPlan(plan)({ ...rest, step: step - 2 });
      },
    },
  });
  const issue = await outsider.openIssue(sample.title, sample.body);
  await maintainer.label(issue);
  await settled();

  expect(model.requests[1].results).toEqual([expect.stringContaining("at most three")]);
  expect(await maintainer.messages(issue)).toEqual([
    expect.stringMatching(/^@maintainer .*1\. Which brackets\?\n {3}- Square.*2\. How wide may it be\?\n\n/s),
  ]);
  expect(await maintainer.status(issue)).toMatch(/^### Waiting for an answer/);

  await outsider.say(issue, "Round ones.");
  await settled();
  expect((await maintainer.messages(issue))[1]).toMatch(/^@outsider .*as soon as a maintainer/);
  expect(model.requests).toHaveLength(2);
  expect(await maintainer.pulls()).toEqual([]);

  await restart({ signal: "SIGKILL", meanwhile: () => maintainer.say(issue, "Agreed, and 80 columns.") });
  await settled();

  const last = model.requests.at(-1);
  expect(last.assignment).toMatch(/Which brackets\?.*Round ones\..*80 columns/s);
  expect(last.results).toEqual([expect.stringContaining("You cannot ask any more")]);
  expect(await maintainer.messages(issue)).toHaveLength(2);
  expect((await maintainer.plan(await maintainer.awaitPull(issue))).text).toBe(plan);
});

test("an issue that is only an image gets a question, even from a planner that would guess", async () => {
  const { maintainer, conversations, settled } = await aWorld();

  const issue = await maintainer.openIssue("Make it so", "![](https://example.com/shot.png)", ["plan first"]);
  await settled();
  expect(await maintainer.pulls()).toEqual([]);
  expect(await maintainer.messages(issue)).toEqual([
    expect.stringMatching(/What does the image show.*1 image that the planner cannot read/s),
  ]);

  await maintainer.say(issue, "A banner in capitals.");
  await settled();
  expect(conversations("planner").at(-1).assignment).toMatch(/A banner in capitals.*image that you cannot see/s);
  expect(await maintainer.pulls()).toHaveLength(1);
});

test("each option of an open question is a one-click suggestion, and committing one answers the question", async () => {
  const open = `- Q1: Which brackets?
  - Default: Square.
  - Option: Round, as in \`(hi)\`.
  - Option: Curly.
- Q2: How wide?
  - Default: 80 columns.`;
  const { maintainer, pull, settled, conversations } = await aPlanInReview({
    model: { planner: writesPlan(oneTaskPlan.replace("None.", open)) },
  });

  const offers = await maintainer.reviewComments(pull);
  const suggestions = offers.map(({ body }) => /```suggestion\n(.*)\n```/.exec(body)[1]);
  expect(suggestions).toEqual(["  - Answer: Round, as in `(hi)`.", "  - Answer: Curly."]);
  expect(await maintainer.status(pull)).toContain("the default of 2 open questions: Q1 and Q2");

  await maintainer.editPlan(pull, (text) => {
    const lines = text.split("\n");
    expect(lines[offers[0].line - 1]).toBe("  - Default: Square.");
    return lines.with(offers[0].line - 1, suggestions[0]).join("\n");
  });
  await settled();
  expect((await maintainer.threads(pull)).map(({ resolved }) => resolved)).toEqual([true, true]);
  expect(await maintainer.status(pull)).toContain("the default of 1 open question: Q2");

  await maintainer.approve(pull);
  await settled();
  expect(conversations("reviser")).toEqual([]);
  expect(conversations("implementer")[0].text).toContain("Answer: Round");
});
