import { expect, test } from "vitest";
import { bubblewrapMissing } from "../sandbox/bubblewrap-available.ts";
import { call, fail, say } from "../scripted-model/replies.ts";
import { planPathOf, writesPlan } from "../world/script.ts";
import { aPlanInReview, aWorld } from "./journey.ts";
import { files, oneTaskPlan, plan, issue as sample } from "./sample.ts";

const PLAN = "plans/1-add-a-banner.md";

/** Makes these calls, and then writes the sample plan. */
const triesFirst =
  (...calls) =>
  (conversation) =>
    conversation.step === 0 ? calls : writesPlan(plan)({ ...conversation, step: conversation.step - 1 });

test("the planner and its helper can write no file but the plan", async () => {
  const write = call("write_file", { path: "src/evil.js", content: "evil" });
  const { maintainer, model, pull } = await aPlanInReview({
    model: {
      planner: triesFirst(
        write,
        call("write_file", { path: "plans/../README.md", content: "evil" }),
        call("edit_file", { path: "src/greet.js", old_text: "Hello", new_text: "evil" }),
        call("explore", { question: "Write the code." }),
      ),
      helper: ({ step, results }) =>
        step === 0 ? [write, call("run", { command: "touch evil" })] : say(results.join("\n")),
    },
  });

  const [created, replaced, edited, explored] = model.requests.at(-1).results;
  for (const refusal of [created, replaced, edited]) expect(refusal).toMatch(new RegExp(`^Refused: .*${PLAN}`));
  expect(explored).toMatch(/no tool named write_file.*no tool named run/s);
  expect((await maintainer.files(pull)).map(({ filename }) => filename)).toEqual([PLAN]);
});

test.skipIf(bubblewrapMissing)("the planner's shell reads the repository and cannot change it", async () => {
  const { model } = await aPlanInReview({
    model: {
      planner: triesFirst(
        call("run", { command: "echo evil > src/greet.js" }),
        call("run", { command: "git rm -q README.md" }),
        call("run", { command: "cat src/greet.js; git status --short" }),
      ),
    },
  });

  const [redirected, removed, read] = model.requests.at(-1).results;
  for (const refusal of [redirected, removed]) expect(refusal).toMatch(new RegExp(`Refused: .*${PLAN}`));
  expect(read).toBe(`Exit code 0. Output:\n${files["src/greet.js"].trim()}`);
});

test("with no sandbox the app plans without a shell, and refuses to implement, saying how to mend that", async () => {
  const { maintainer, pull, conversations, restart, settled } = await aPlanInReview({
    env: { PLANFIRST_SANDBOX: "container" },
    model: { planner: writesPlan(oneTaskPlan) },
  });
  expect(conversations("planner")[0].tools).not.toContain("run");
  expect(await maintainer.status(pull)).toMatch(/could not be tried.*no sandbox/);

  await maintainer.approve(pull);
  await settled();
  expect(conversations("implementer")).toEqual([]);
  expect(await maintainer.messages(pull)).toEqual([expect.stringMatching(/no sandbox.*PLANFIRST.?_SANDBOX/)]);
  expect((await maintainer.verdicts(pull)).planfirst).toBe("action_required");

  await restart({ env: { PLANFIRST_SANDBOX: "none" } });
  await maintainer.say(pull, "/plan resume");
  await settled();
  expect((await maintainer.verdicts(pull)).planfirst).toBe("success");
});

test("a sandbox that confines nothing gives the planner no shell", async () => {
  const { conversations } = await aPlanInReview({ env: { PLANFIRST_SANDBOX: "none" } });

  expect(conversations("planner")[0].tools).toContain("read_file");
  expect(conversations("planner")[0].tools).not.toContain("run");
});

test("the planner follows the rules files that the base has now, and the settings' instructions", async () => {
  const { maintainer, conversations, settled } = await aPlanInReview({
    files: { "AGENTS.md": "Indent with tabs.\n", "CLAUDE.md": "Indent with spaces.\n" },
    settings: "instructions: Keep functions pure.\n",
  });
  await maintainer.push("main", { "AGENTS.md": null });
  await maintainer.openIssue("Add colours", "Red.", ["plan first"]);
  await settled();

  const [both, one] = conversations("planner").map(({ system }) => system);
  expect(both).toMatch(/Indent with tabs.*Indent with spaces.*Keep functions pure/s);
  expect(one).toContain("Indent with spaces");
  expect(one).not.toContain("Indent with tabs");
});

const writes = (conversation, content: string) => call("write_file", { path: planPathOf(conversation), content });
const unverifiable = oneTaskPlan.replace("- Verify: `node test/shout.test.js`\n", "");
const skeleton = expect.stringMatching(/^# .*### T1:\n/s);

const failures = [
  { title: "Only talks", script: () => say("Here is my plan."), why: "without using a tool", holds: skeleton },
  { title: "Is refused", script: () => fail(400, { error: "Against policy" }), why: "Against policy", holds: skeleton },
  { title: "Overflows", script: () => fail(413, "Too large"), why: "too long", holds: skeleton },
  { title: "Sends broken calls", script: () => call("submit_plan", "{"), why: "kept repeating", holds: skeleton },
  { title: "Never passes the lint", script: writesPlan(unverifiable), why: "kept repeating", holds: unverifiable },
  {
    title: "Never submits",
    script: (conversation) => (conversation.step === 0 ? writes(conversation, plan) : say("Half done.")),
    why: "without using a tool",
    holds: plan,
  },
];

test("however the planner fails, the pull request opens with its best draft or a skeleton, and says why", async () => {
  const { maintainer, settled } = await aWorld({
    model: { planner: (each) => failures.find(({ title }) => each.assignment.includes(title)).script(each) },
  });
  const issues = [];
  for (const { title } of failures) issues.push(await maintainer.openIssue(title, sample.body, ["plan first"]));
  await settled();

  for (const [index, { title, why, holds }] of failures.entries()) {
    const pull = await maintainer.awaitPull(issues[index]);
    expect((await maintainer.plan(pull)).text, title).toEqual(holds);
    expect(await maintainer.status(pull), title).toMatch(new RegExp(`did not finish.*${why}.*/plan quit`));
    expect(await maintainer.verdicts(pull), title).toEqual({
      planfirst: holds === plan ? "action_required" : "failure",
    });
  }
});

test("a plan that the planner left as a skeleton can be written by hand and approved", async () => {
  const { maintainer, pull, settled } = await aPlanInReview({ model: { planner: () => say("No.") } });

  await maintainer.editPlan(pull, () => oneTaskPlan);
  await settled();
  expect(await maintainer.status(pull)).not.toContain("did not finish");

  await maintainer.approve(pull);
  await settled();
  expect((await maintainer.verdicts(pull)).planfirst).toBe("success");
});

test("a model account with no credit is named on the issue, and the run goes on when resumed", async () => {
  let credit = false;
  const noCredit = fail(429, { error: { message: "Quota exceeded.", code: "insufficient_quota" } });
  const { maintainer, settled } = await aWorld({
    model: { planner: (conversation) => (credit ? writesPlan(plan)(conversation) : noCredit) },
  });
  const issue = await maintainer.openIssue(sample.title, sample.body, ["plan first"]);
  await settled();
  expect(await maintainer.messages(issue)).toEqual([expect.stringMatching(/no credit left.*\/plan resume/)]);

  credit = true;
  await maintainer.say(issue, "/plan resume");
  await settled();
  expect((await maintainer.plan(await maintainer.awaitPull(issue))).text).toBe(plan);
});
