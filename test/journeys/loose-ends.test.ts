import { expect, test } from "vitest";
import { call } from "../scripted-model/replies.ts";
import { feedbackOf, taskOf, writesFiles, writesPlan } from "../world/script.ts";
import { gate } from "../world/until.ts";
import { anApprovedPlan, aPlanInReview } from "./journey.ts";
import { files, oneTaskPlan, plan, solutions } from "./sample.ts";

const editsGreeting = oneTaskPlan.replace(
  /- Create: `src\/shout.js`.*test\/shout.test.js`\n\n/s,
  "- Edit: `src/greet.js`\n- Estimate: 20 lines\n- Verify: `node --check src/greet.js`\n\n",
);

test("a repair that takes a task back leaves it blocked, although every command passes", async () => {
  const { maintainer, pull } = await anApprovedPlan({
    model: {
      planner: writesPlan(editsGreeting),
      implementer: (conversation) =>
        writesFiles({
          "src/greet.js": taskOf(conversation) === "T1" ? 'export const greet = () => "HI";\n' : files["src/greet.js"],
        }),
    },
  });

  expect(await maintainer.verdicts(pull)).toMatchObject({ planfirst: "action_required", T1: "action_required" });
  expect(await maintainer.messages(pull)).toEqual([expect.stringContaining("T1 was undone by a later commit")]);
  expect((await maintainer.pull(pull)).draft).toBe(true);
});

test("a change beside the task's files is no change", async () => {
  const { maintainer, pull } = await anApprovedPlan({
    model: { planner: writesPlan(editsGreeting), implementer: () => writesFiles({ "docs/notes.txt": "\n" }) },
  });

  expect((await maintainer.checks(pull)).T1).toMatchObject({
    conclusion: "failure",
    output: { summary: expect.stringContaining("No file that the task lists changed") },
  });
});

test("a line comment that comes too late for every task gets a follow-up, and a late review body an honest reply", async () => {
  const held = gate();
  const { maintainer, reviewer, pull, settled, conversations } = await aPlanInReview({
    model: {
      planner: writesPlan(oneTaskPlan),
      async implementer(conversation) {
        if (taskOf(conversation) === "T1") return held.pass().then(() => writesFiles(solutions.T1));
        const replies = [{ id: "F1", outcome: "changed", text: "It has a comment now." }];
        return writesFiles({ "src/shout.js": `// Capitals.\n${solutions.T1["src/shout.js"]}` }, { replies });
      },
    },
  });
  await maintainer.approve(pull);
  await held.reached;
  await reviewer.approve(pull, { body: "Fine.", comments: [{ on: "Turn text into", body: "Add a comment." }] });
  await settled({ despiteJobs: true });
  held.open();
  await settled();

  expect(feedbackOf(conversations("implementer")[1])).toEqual([
    { id: "F1", text: expect.stringContaining("Add a comment.") },
  ]);
  expect((await maintainer.threads(pull))[0].comments[1]).toMatch(/^\*\*Changed\*\* in .*It has a comment now/s);
  expect(await maintainer.messages(pull)).toEqual([expect.stringMatching(/Fine\..*no implementer saw it/s)]);
  expect((await maintainer.pull(pull)).draft).toBe(false);
});

test("a follow-up with neither a change nor a reply is sent back, and one with a change replies with its summary", async () => {
  const { maintainer, pull, settled } = await anApprovedPlan({
    model: {
      planner: writesPlan(oneTaskPlan),
      implementer(conversation) {
        if (taskOf(conversation) === "T1") return writesFiles(solutions.T1);
        if (feedbackOf(conversation)[0].text.includes("Say so")) {
          return writesFiles(
            { "src/shout.js": `// Any locale.\n${solutions.T1["src/shout.js"]}` },
            { summary: "Said so." },
          );
        }
        const toldToReply = conversation.results[0]?.includes("there is no reply to F1");
        const replies = toldToReply ? [{ id: "F1", outcome: "answered", text: "It does." }] : [];
        return call("finish_task", { summary: "Nothing to do.", replies });
      },
    },
  });

  for (const comment of ["/plan Does it ignore the locale?", "/plan retry T1 Say so."]) {
    await maintainer.say(pull, comment);
    await settled();
  }
  await maintainer.say(pull, "/plan Say so.");
  await settled();

  expect(await maintainer.messages(pull)).toEqual([
    expect.stringMatching(/\*\*Answered\.\*\*\s+It does\./),
    expect.stringMatching(/nothing to retry in T1.*`\/plan <text>`/),
    expect.stringMatching(/\*\*Changed\*\* in \w+\.\s+Said so\./),
  ]);
});

test("a Setup that fails holds up its own task alone, and a hint for that task reaches the model", async () => {
  const text = plan.replace("- Estimate: 20 lines", "- Estimate: 20 lines\n- Setup: `test -f ready`");
  const { maintainer, pull, branch, settled, conversations } = await anApprovedPlan({
    model: { planner: writesPlan(text) },
  });
  expect(await maintainer.verdicts(pull)).toMatchObject({ planfirst: "action_required", T2: "success" });

  await maintainer.push(branch, { ready: "" });
  await maintainer.say(pull, "/plan retry T1 Use toUpperCase.");
  await settled();

  expect(conversations("implementer").find((each) => taskOf(each) === "T1").assignment).toContain("Use toUpperCase.");
  expect((await maintainer.verdicts(pull)).planfirst).toBe("success");
});

test("several tasks are skipped with one command", async () => {
  const { maintainer, pull, settled } = await anApprovedPlan({ model: { implementer: () => writesFiles({}) } });

  await maintainer.say(pull, "/plan skip T1, T2 and T3 Not now.");
  await settled();

  expect(await maintainer.verdicts(pull)).toMatchObject({ T1: "skipped", T2: "skipped", T3: "skipped" });
  expect((await maintainer.checks(pull)).T2.output.summary).toContain("skipped T2. Not now.");
});

test("a handed-over pull request is an ordinary one once the next run has begun", async () => {
  const { maintainer, issue, pull, branch, settled } = await anApprovedPlan({
    settings: "requiredCheck: true\n",
    model: { planner: writesPlan(oneTaskPlan) },
  });
  await maintainer.say(pull, "/plan quit");
  await settled();
  await maintainer.say(issue, "/plan");
  await settled();

  await maintainer.push(branch, { "README.md": "By hand.\n" });
  await settled();

  expect((await maintainer.checks(pull)).planfirst.output.title).toBe("No plan to verify");
});
