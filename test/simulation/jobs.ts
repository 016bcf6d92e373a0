import type { Feedback, Reply } from "../../src/run/feedback.ts";
import type { ChangeJob, PlanJob, VerifyJob } from "../../src/run/job.ts";
import type { Outcome } from "../../src/run/result.ts";
import type { App } from "./app.ts";
import { applied, changedPaths, type Tree, withFiles } from "./git.ts";
import { catchUp, land } from "./landing.ts";
import {
  fileTestedBy,
  harmfulFiles,
  mended,
  OVERALL,
  passes,
  reworded,
  SHARED_TEST,
  withLintError,
} from "./project.ts";
import { branchOf } from "./reads.ts";
import type { Pause } from "./routine.ts";
import type { Order } from "./store.ts";

const MAX_STARTS = 5;

const fault = (message: string): Outcome => ({ kind: "fault", message, command: null });

/** One start of a job, as src/engine/work.ts makes it. */
export async function work(app: App, order: Order, pause: Pause) {
  const { world, store } = app;
  const { job } = order;
  const starts = ++order.starts;
  await pause();
  // A job that is dropped may finish before it hears of that.
  if (!store.jobs.has(job.key) && world.random.chance(0.5)) return;

  const fails = !app.calm && world.random.chance(0.025);
  const outcome = starts > MAX_STARTS || fails ? fault("A job failed.") : await outcomeOf(app, order, pause);
  if (!outcome) return;
  store.record(order, outcome);
  if (outcome.kind === "fault") world.tell("fault", `${job.kind} ends in a fault`);
  else
    world.jobsRun.push({
      key: job.key,
      kind: job.kind,
      step: world.step,
      branch: branchOf(world, order.intent),
      failedAt: failedAt(app, order, outcome),
    });
}

/** The subject of an attempt that was bound to fail, whatever else lands. */
function failedAt({ store }: App, { job }: Order, outcome: Outcome) {
  if (job.kind !== "change" || outcome.kind !== "changed") return undefined;
  const { from, to } = store.patches.get(job.key);
  const isBad = changedPaths(from, to).some((path) => to[path].startsWith("bad"));
  return isBad || outcome.gaveUp ? job.subject : undefined;
}

function outcomeOf(app: App, order: Order, pause: Pause): Outcome | Promise<Outcome | null> {
  const { job } = order;
  switch (job.kind) {
    case "plan":
      return plan(app, job);
    case "change":
      return change(app, job);
    case "verify":
      return verify(app, job);
    case "land":
      return land(app, order, pause);
    case "catch-up":
      return catchUp(app, order, pause);
    case "survey":
      return { kind: "surveyed", owners: { users: [], teams: [] }, unsupported: [], lacks: [] };
    case "summarise":
      return { kind: "summarised", issues: [], nextSteps: [], failure: null };
    default:
      throw new Error(`The simulation cannot run a ${job.kind} job.`);
  }
}

function savePatch({ world, store }: App, job: PlanJob | ChangeJob, files: Tree) {
  const from = world.commits.get(job.commit).tree;
  store.patches.set(job.key, { from, to: withFiles(from, files) });
  return { id: job.key, base: job.commit };
}

/** A reply repeats its feedback, so that the two can be matched on GitHub. */
const replies = (feedback: Feedback[], outcome: Reply["outcome"]): Reply[] =>
  feedback.map(({ key, text }) => ({ feedback: key, outcome, text: `About ${text}.` }));

/** The first is the right one, and the only one once the faults have stopped. */
function behaviour<T>({ calm, world }: App, choices: [number, T][]) {
  return calm ? choices[0][1] : world.random.weighted(choices);
}

function plan(app: App, job: PlanJob): Outcome {
  const { world } = app;
  const { revision, planPath } = job;
  const mayAsk = !revision && !job.clarification;
  const does = behaviour(app, [
    [12, "writes"],
    [1, "fails"],
    [mayAsk ? 2 : 0, "asks"],
    [revision?.text ? 3 : 0, "answers"],
  ]);
  world.tell("planner", does);
  if (does === "asks") return { kind: "asked", questions: [{ text: "Which parts?", choices: [] }] };

  const failure = does === "fails" ? "The model gave up." : null;
  const nothing = { kind: "planned", patch: null, replies: [], changes: [], failure } as const;
  if (!revision) {
    return { ...nothing, patch: savePatch(app, job, { [planPath]: failure ? withLintError(world.plan) : world.plan }) };
  }
  if (does !== "writes") return { ...nothing, replies: failure ? [] : replies(revision.feedback, "answered") };
  const text = reworded(mended(revision.text ?? world.plan), world.random);
  return {
    ...nothing,
    patch: savePatch(app, job, { [planPath]: text }),
    replies: replies(revision.feedback, "changed"),
  };
}

function change(app: App, job: ChangeJob): Outcome {
  const { world } = app;
  const { assignment } = job;
  const taskId = assignment.kind === "task" ? assignment.task.id : null;
  // One that has failed is likely to fail again, or too few would fail three times.
  const does = behaviour(app, [
    [job.attempt > 1 ? 2 : 10, "good"],
    [3, "bad"],
    [1, "good but harmful"],
    [1, "good, with weaker tests"],
    [0.5, "nothing"],
    [0.5, "gives up"],
  ]);
  world.tell("implementer", `${taskId ?? assignment.kind}, attempt ${job.attempt}: ${does}`);

  const { tree } = world.commits.get(job.commit);
  const own = job.commands.filter((command) => command !== OVERALL).map(fileTestedBy);
  const paths = does === "nothing" ? [] : taskId ? own : [...own, ...harmfulFiles(tree), "src/more.js"];
  const files = Object.fromEntries(paths.map((path) => [path, `${does} ${job.key}`]));
  const findings = does === "nothing" ? [{ kind: "unchanged", message: "Nothing changed." }] : [];
  if (does.includes("weaker")) {
    files[SHARED_TEST] = `skipped ${job.key}`;
    findings.push({ kind: "weakened", path: SHARED_TEST, line: null, message: "A test is skipped." });
  }
  const feedback = assignment.kind === "follow-up" ? assignment.feedback : taskId ? job.notes : [];
  return {
    kind: "changed",
    subject: job.subject,
    assignment: assignment.kind,
    taskId,
    patch: savePatch(app, job, files),
    gaveUp: does === "gives up" ? "The model gave up." : null,
    findings,
    replies: replies(feedback, does === "nothing" ? "answered" : "changed"),
    notes: taskId ? job.notes.map(({ key }) => key) : [],
    paths: Object.keys(files),
    ...{ setupPatch: null, summary: "Done.", reasons: [], memory: [], lines: 1, diff: "" },
  };
}

function verify({ world, store }: App, { commit, patch, commands, byHand }: VerifyJob): Outcome {
  const treeOf = (sha: string) => world.commits.get(sha).tree;
  const touches = (from: string, to: string) =>
    changedPaths(treeOf(from), treeOf(to)).some((path) => byHand.files.some((file) => file.path === path));
  if (byHand && !(byHand.pushes.some((push) => touches(push.parent, push.commit)) && touches(byHand.base, commit))) {
    return { kind: "untouched" };
  }
  const tree = patch ? applied(store.patches.get(patch.id), treeOf(commit)) : treeOf(commit);
  if (!tree) return { kind: "conflict", change: patch.id, paths: ["src"] };

  const id = world.objects.id(tree);
  const runs = commands.map((command) => {
    if (passes(command, tree)) world.passed.add(`${id} ${command}`);
    return { command, exitCode: passes(command, tree) ? 0 : 1, timedOut: false, durationMs: 1, output: "" };
  });
  const about = { change: patch?.id ?? null, subject: byHand?.subject ?? null, taskId: byHand?.taskId ?? null };
  return { kind: "verified", commit, ...about, tree: id, runs, flaky: [], withoutChange: null };
}
