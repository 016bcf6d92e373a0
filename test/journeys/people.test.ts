import { expect, test } from "vitest";
import { feedbackOf, taskOf, writesFiles, writesPlan } from "../world/script.ts";
import { gate } from "../world/until.ts";
import {
  click,
  command,
  forcePush,
  heldAt,
  implementerWith,
  landedTasks,
  openChecks,
  pathsIn,
} from "./implementing.ts";
import { anApprovedPlan, aPlanInReview } from "./journey.ts";
import { brokenShout, oneTaskPlan, solutions } from "./sample.ts";

const planner = writesPlan(oneTaskPlan);
const green = { planfirst: "success", T1: "success", Verification: "success" };
const politeShout = { "src/shout.js": `// Capitals.\n${solutions.T1["src/shout.js"]}` };

/** Approved, with the model in the middle of `task` until `held` is opened. */
async function inMidTask(task: string, model = {}) {
  const { held, implementer } = heldAt(task);
  const world = await aPlanInReview({ model: { ...model, implementer } });
  await world.maintainer.approve(world.pull);
  await held.reached;
  await world.settled({ despiteJobs: true });
  return { ...world, held };
}

test("a push in mid-task survives, and the task lands on top of it with no second call to the model", async () => {
  const world = await inMidTask("T1", { planner });
  const { maintainer, pull, branch, held, settled, conversations } = world;

  const pushed = await maintainer.push(branch, { "NEWS.md": "News.\n" });
  await settled({ despiteJobs: true });
  expect(await maintainer.verdicts(pull)).toEqual({
    planfirst: "in_progress",
    T1: "in_progress",
    Verification: "queued",
  });
  held.open();
  await settled();

  expect((await maintainer.commits(pull)).at(-1).parents[0].sha).toBe(pushed);
  expect((await maintainer.checks(pull)).T1.output.summary).toContain(`clean checkout of ${pushed.slice(0, 7)}`);
  expect(conversations("implementer")).toHaveLength(1);
  expect(await maintainer.verdicts(pull)).toEqual(green);
  expect(await openChecks(world)).toEqual([]);
});

test("a commit that a force-push dropped never returns, and its task is built again only on a retry", async () => {
  const world = await inMidTask("T3");
  const { maintainer, pull, held, settled } = world;
  const [, kept, dropped] = (await maintainer.commits(pull)).map(({ sha }) => sha);
  const [keptTask, droppedTask] = await landedTasks(world);

  await forcePush(world, kept);
  held.open();
  await settled();

  expect((await maintainer.pull(pull)).head.sha).toBe(kept);
  expect(await maintainer.verdicts(pull)).toMatchObject({
    planfirst: "action_required",
    [keptTask]: "success",
    [droppedTask]: "action_required",
    T3: "cancelled",
  });
  expect(await maintainer.messages(pull)).toEqual([expect.stringContaining("commit is no longer on the branch")]);
  expect(await openChecks(world, [kept, dropped])).toEqual([]);

  await click(world, droppedTask, "retry");
  expect(await landedTasks(world)).toEqual([keptTask, droppedTask, "T3"]);
  expect((await maintainer.verdicts(pull)).planfirst).toBe("success");
});

test("after a rebase the rewritten tasks are verified as they stand, and not built again", async () => {
  const world = await inMidTask("T3");
  const { maintainer, pull, held, settled, conversations } = world;
  const { path, text } = await maintainer.plan(pull);

  const base = await maintainer.push("main", { "NEWS.md": "News.\n" });
  const rebased = await forcePush(world, base, { [path]: text, ...solutions.T1, ...solutions.T2 });
  held.open();
  await settled();

  expect((await maintainer.commits(pull)).map(({ parents }) => parents[0].sha)).toEqual([base, rebased]);
  expect(conversations("implementer").filter((each) => taskOf(each) !== "T3")).toHaveLength(2);
  expect(await maintainer.verdicts(pull)).toEqual({ ...green, T2: "success", T3: "success" });
  expect(await maintainer.messages(pull)).toEqual([]);
});

test("a plan edit in mid-task stops the work, and a new approval keeps the tasks that it did not touch", async () => {
  const world = await inMidTask("T3");
  const { maintainer, pull, held, settled, conversations } = world;

  const edit = await maintainer.editPlan(pull, (text) => text.replace("Frame the shouted", "Frame the loud"));
  held.open();
  await settled();

  expect((await maintainer.pull(pull)).head.sha).toBe(edit);
  expect(await maintainer.verdicts(pull)).toEqual({ planfirst: "action_required" });
  expect(await openChecks(world)).toEqual([]);

  await maintainer.approve(pull);
  await settled();

  expect(conversations("implementer").map(taskOf).sort()).toEqual(["T1", "T2", "T3", "T3"]);
  expect(conversations("implementer").at(-1).assignment).toContain("Frame the loud");
  expect(await maintainer.verdicts(pull)).toEqual({ ...green, T2: "success", T3: "success" });
});

test("a stopped run commits nothing and leaves no check open, until it is resumed", async () => {
  const world = await inMidTask("T1", { planner });
  const { maintainer, pull, held, settled } = world;

  await command(world, "/plan stop");
  held.open();
  await settled();

  expect(await landedTasks(world)).toEqual([]);
  expect(await maintainer.status(pull)).toMatch(/^### Stopped.*\/plan resume/s);
  expect(await maintainer.verdicts(pull)).toEqual({
    planfirst: "action_required",
    T1: "cancelled",
    Verification: "cancelled",
  });

  await command(world, "/plan resume");
  expect(await maintainer.verdicts(pull)).toEqual(green);
  expect(await openChecks(world)).toEqual([]);
});

test("changes requested on the finished code give one verified commit and a reply, and other talk gives nothing", async () => {
  const held = gate();
  async function followUp(conversation) {
    await held.pass();
    const replies = feedbackOf(conversation).map(({ id }) => ({ id, outcome: "changed", text: "Commented." }));
    return writesFiles(politeShout, { replies });
  }
  const world = await anApprovedPlan({ model: { planner, implementer: implementerWith({ "Follow-up": followUp }) } });
  const { maintainer, reviewer, pull, branch, settled, conversations } = world;
  const onCode = (body) => ({ path: "src/shout.js", on: "shout", body });

  await maintainer.approve(pull, { comments: [onCode("Neat.")] });
  await settled();
  expect(conversations("implementer")).toHaveLength(1);
  expect((await maintainer.reviews(pull)).at(-1).state).toBe("APPROVED");

  await reviewer.review(pull, "REQUEST_CHANGES", { body: "One thing.", comments: [onCode("Add a comment.")] });
  await held.reached;
  await settled({ despiteJobs: true });
  expect((await maintainer.verdicts(pull)).planfirst).toBe("in_progress");
  held.open();
  await settled();

  expect(await maintainer.commits(pull)).toHaveLength(3);
  expect(await maintainer.read(branch, "src/shout.js")).toBe(politeShout["src/shout.js"]);
  expect((await maintainer.threads(pull))[1]).toEqual({
    resolved: true,
    comments: ["Add a comment.", expect.stringContaining("**Changed** in ")],
  });
  expect(await maintainer.verdicts(pull)).toEqual(green);
  expect(await openChecks(world)).toEqual([]);
});

test("a follow-up that breaks a task is never committed, and can be retried or skipped", async () => {
  const implementer = implementerWith({ "Follow-up": () => writesFiles(brokenShout) });
  const world = await anApprovedPlan({ model: { planner, implementer } });
  const { maintainer, pull } = world;

  await command(world, "/plan Make it whisper");
  expect((await maintainer.verdicts(pull)).planfirst).toBe("action_required");
  await click(world, "planfirst", "retry");
  expect(world.conversations("implementer")).toHaveLength(7);
  await command(world, "/plan skip Follow-up");

  expect(await maintainer.commits(pull)).toHaveLength(2);
  expect((await maintainer.messages(pull)).at(-1)).toMatch(/Make it whisper.*Declined/s);
  expect(await maintainer.verdicts(pull)).toEqual(green);
});

test("a push to the finished work is verified again without a model, and turns red what it broke", async () => {
  const world = await anApprovedPlan({ model: { planner } });
  const { maintainer, model, pull, branch, settled } = world;
  const calls = model.requests.length;

  await maintainer.push(branch, brokenShout);
  await settled();
  expect(await maintainer.verdicts(pull)).toEqual({
    planfirst: "action_required",
    T1: "failure",
    Verification: "failure",
  });
  expect(await maintainer.messages(pull)).toEqual([expect.stringMatching(/after the push.*'whisper' == 'HI'/s)]);
  expect((await maintainer.pull(pull)).body).toContain("**not verified**");

  await maintainer.push(branch, { ...politeShout, "NEWS.md": "News.\n" });
  await settled();
  expect(await maintainer.verdicts(pull)).toEqual(green);
  expect(await pathsIn(world)).toContain("NEWS.md");
  expect(model.requests).toHaveLength(calls);
});
