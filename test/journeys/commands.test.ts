import { expect, test } from "vitest";
import { feedbackOf } from "../world/script.ts";
import { aPlanInReview, aWorld } from "./journey.ts";

test("commands are answered where they were given, and only feedback costs a model call", async () => {
  const { maintainer, outsider, issue, pull, settled, model, conversations } = await aPlanInReview();
  const modelCalls = model.requests.length;

  await maintainer.say(issue, "/plan help");
  for (const body of ["Looks good.", "I will ask around.", "/plan status", "/plan skip T2", "/plan resume"]) {
    await maintainer.say(pull, body);
  }
  for (const body of ["Me too.", "/plan quit", "/plan use colours"]) await outsider.say(pull, body);
  await settled();

  expect(await maintainer.messages(issue)).toEqual([expect.stringContaining("`/plan skip T3 [reason]`")]);
  expect((await maintainer.appComments(pull)).slice(1)).toEqual([
    expect.stringMatching(/^@maintainer .*`\/plan <text>`/),
    expect.stringContaining("Waiting for review of the plan"),
    expect.stringContaining("no approved plan is in force"),
    expect.stringContaining("There is nothing to resume"),
    expect.stringMatching(/^@outsider Only maintainers/),
  ]);
  expect(model.requests).toHaveLength(modelCalls);

  await maintainer.say(pull, "/plan stop using Redis");
  await settled();
  expect(feedbackOf(conversations("reviser")[0])[0].text).toMatch(/\n> stop using Redis$/);
  expect(await maintainer.status(pull)).toContain("### Waiting for review of the plan");
});

test("with no run, a command starts nothing and says how to start one", async () => {
  const { maintainer, settled, model } = await aWorld();
  const issue = await maintainer.openIssue("Add a banner", "In capitals.");

  for (const body of ["/plan status", "/plan quit", "/plan help", "/planet", "Try /plan"]) {
    await maintainer.say(issue, body);
  }
  await settled();

  expect(await maintainer.appComments(issue)).toEqual([
    expect.stringContaining("No run is under way"),
    expect.stringContaining("No run is under way"),
    expect.stringContaining("`/plan [constraints]`"),
  ]);
  expect(model.requests).toEqual([]);
});
