import { type JobContext, JobFault } from "../../src/jobs/context.ts";
import { catchUp, land } from "../../src/jobs/land.ts";
import { tryMerge } from "../../src/jobs/merge.ts";
import type { Feedback, Reply } from "../../src/run/feedback.ts";
import type { ChangeJob, Job, PlanJob, ReviewJob, VerifyJob } from "../../src/run/job.ts";
import type { Outcome } from "../../src/run/result.ts";
import { applied, automaticMerge, changedPaths, type Tree, withFiles } from "./git.ts";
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
import type { Worker } from "./worker.ts";
import type { World } from "./world.ts";

/** The product's own `land`, `catchUp` and `tryMerge`. In the other jobs, the simulation plays the model and the sandbox. */
export async function runJob(world: World, worker: Worker, job: Job, context: JobContext): Promise<Outcome | null> {
  const isSlow = !world.calm && job.kind !== "land" && job.kind !== "catch-up" && world.random.chance(0.3);
  if (isSlow) await worker.wait("time", () => {}, world.random.between(0, 8_000));
  context.signal.throwIfAborted();
  if (!world.calm && world.random.chance(0.025)) throw new JobFault("A job failed.");

  switch (job.kind) {
    case "plan":
      return plan(world, job, context);
    case "change":
      return change(world, worker, job, context);
    case "verify":
      return (job.under?.length ? verifyStacked : verify)(world, job, context);
    case "land":
      return land(job, context);
    case "catch-up":
      return catchUp(job, context);
    case "try-merge":
      return tryMerge(job, context);
    case "survey":
      return { kind: "surveyed", owners: { users: [], teams: [] }, unsupported: [], lacks: [] };
    case "probe":
      return { kind: "probed", results: [] };
    case "review":
      return review(world, job, context);
    case "summarise":
      return { kind: "summarised", issues: [], nextSteps: [], failure: null };
    default:
      throw new Error(`The simulation cannot run a ${job.kind} job.`);
  }
}

/** The tree that a patch is made for. */
function treeUnder({ commits }: World, head: string, merge?: { commit: string; since: string }) {
  const treeOf = (sha: string) => commits.get(sha).tree;
  return merge
    ? automaticMerge({ from: treeOf(merge.since), to: treeOf(merge.commit) }, treeOf(head)).tree
    : treeOf(head);
}

async function savePatch(world: World, job: PlanJob | ChangeJob | ReviewJob, { patches }: JobContext, files: Tree) {
  const merge = job.assignment?.merge;
  const from = treeUnder(world, job.commit, merge);
  await patches.save(job.key, Buffer.from(JSON.stringify({ from, to: withFiles(from, files) })));
  return { id: job.key, base: job.commit, merge };
}

/** A reply repeats its feedback, so that the two can be matched on GitHub. */
const replies = (feedback: Feedback[], outcome: Reply["outcome"]): Reply[] =>
  feedback.map(({ key, text }) => ({ feedback: key, outcome, text: `About ${text}.` }));

/** The first is the right one, and the only one once the faults have stopped. */
function behaviour<T>({ calm, random }: World, choices: [number, T][]) {
  return calm ? choices[0][1] : random.weighted(choices);
}

async function plan(world: World, job: PlanJob, context: JobContext): Promise<Outcome> {
  const { revision, planPath } = job;
  const mayAsk = !revision && !job.clarification;
  const does = behaviour(world, [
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
    return {
      ...nothing,
      patch: await savePatch(world, job, context, { [planPath]: failure ? withLintError(world.plan) : world.plan }),
    };
  }
  if (does !== "writes") return { ...nothing, replies: failure ? [] : replies(revision.feedback, "answered") };
  const text = reworded(mended(revision.text ?? world.plan), world.random);
  return {
    ...nothing,
    patch: await savePatch(world, job, context, { [planPath]: text }),
    replies: replies(revision.feedback, "changed"),
  };
}

/** A real defect has a command that fails until a repair writes its file. A false one has a command that passes. */
async function review(world: World, job: ReviewJob, context: JobContext): Promise<Outcome> {
  const does = behaviour(world, [
    [6, "nothing"],
    [2, "a real defect"],
    [1, "a false defect"],
  ]);
  world.tell("reviewer", `finds ${does}`);
  const nothing = { kind: "reviewed", defects: [], tests: null, failure: null } as const;
  if (does === "nothing") return nothing;
  const command = does === "a real defect" ? "node test/edge.js" : OVERALL;
  return { ...nothing, defects: [{ text: "An edge.", command }], tests: await savePatch(world, job, context, {}) };
}

async function change(world: World, worker: Worker, job: ChangeJob, context: JobContext): Promise<Outcome> {
  const { assignment } = job;
  const taskId = assignment.kind === "task" ? assignment.task.id : null;
  // One that has failed is likely to fail again, or too few would fail three times.
  const does = behaviour(world, [
    [job.attempt > 1 ? 2 : 10, "good"],
    [3, "bad"],
    [1, "good but harmful"],
    [1, "good, with weaker tests"],
    [job.earlier.at(-1)?.failure.kind === "doubts" ? 8 : 1, "good, with a bent test"],
    [0.5, "nothing"],
    [0.5, "gives up"],
  ]);
  world.tell("implementer", `${taskId ?? assignment.kind}, attempt ${job.attempt}: ${does}`);

  const tree = treeUnder(world, job.commit, assignment.merge);
  const defects = assignment.kind === "defects" ? assignment.defects.map(({ run }) => run.command) : [];
  const own = [...job.commands, ...defects].filter((command) => command !== OVERALL).map(fileTestedBy);
  const paths = does === "nothing" ? [] : taskId ? own : [...own, ...harmfulFiles(tree), "src/more.js"];
  const files = Object.fromEntries(paths.map((path) => [path, `${does} ${job.key}`]));
  const findings = does === "nothing" && !assignment.merge ? [{ kind: "unchanged", message: "Nothing changed." }] : [];
  if (does.includes("weaker")) {
    files[SHARED_TEST] = `skipped ${job.key}`;
    findings.push({ kind: "weakened", path: SHARED_TEST, line: null, message: "A test is skipped." });
  }
  if (does.includes("bent")) files[SHARED_TEST] = `bent ${job.key}`;
  if (does === "gives up" || (does === "bad" && paths.length > 0)) worker.failsAt = job.subject;
  const feedback = assignment.kind === "follow-up" ? assignment.feedback : taskId ? job.notes : [];
  return {
    kind: "changed",
    subject: job.subject,
    assignment: assignment.kind,
    taskId,
    patch: await savePatch(world, job, context, files),
    gaveUp: does === "gives up" ? "The model gave up." : null,
    findings,
    replies: replies(feedback, does === "nothing" ? "answered" : "changed"),
    notes: taskId ? job.notes.map(({ key }) => key) : [],
    paths: Object.keys(files),
    tree: world.objects.id(withFiles(tree, files)),
    ...{ setupPatch: null, summary: "Done.", reasons: [], memory: [], lines: 1, diff: "" },
  };
}

async function verifyStacked(world: World, job: VerifyJob, context: JobContext): Promise<Outcome> {
  const stack = { kind: "stacked", commit: job.commit, under: job.under.map(({ id }) => id) } as const;
  let { tree } = world.commits.get(job.commit);
  for (const { id } of job.under) tree &&= applied(JSON.parse(String(await context.patches.load(id))), tree);
  return {
    ...stack,
    outcome: tree && (await verify(world, { ...job, commit: world.commit([], tree, "git").sha }, context)),
  };
}

async function verify(world: World, job: VerifyJob, { patches }: JobContext): Promise<Outcome> {
  const { commit, patch, commands, byHand } = job;
  const treeOf = (sha: string) => world.commits.get(sha).tree;
  const touches = (from: string, to: string) =>
    changedPaths(treeOf(from), treeOf(to)).some((path) => byHand.files.some((file) => file.path === path));
  if (byHand && !(byHand.pushes.some((push) => touches(push.parent, push.commit)) && touches(byHand.base, commit))) {
    return { kind: "untouched" };
  }
  const before = treeUnder(world, commit, patch?.merge);
  const tree = patch ? applied(JSON.parse(String(await patches.load(patch.id))), before) : before;
  if (!tree) return { kind: "conflict", change: patch.id, paths: ["src"] };

  const id = world.objects.id(tree);
  const runs = commands.map((command) => {
    if (passes(command, tree)) world.passed.add(`${id} ${command}`);
    return { command, exitCode: passes(command, tree) ? 0 : 1, timedOut: false, durationMs: 1, output: "" };
  });
  const about = { change: patch?.id ?? null, subject: byHand?.subject ?? null, taskId: byHand?.taskId ?? null };
  const verified = { kind: "verified", commit, ...about, tree: id, runs, flaky: [] } as const;
  if (!job.prove || runs.some(({ exitCode }) => exitCode !== 0)) return verified;
  const altersOldTests = tree[SHARED_TEST] !== before[SHARED_TEST] && tree[SHARED_TEST].startsWith("bent");
  const doubts = altersOldTests ? [{ kind: "broken", path: SHARED_TEST, message: "An old test fails." }] : [];
  const probing = { kind: "probed", results: [], more: world.random.chance(0.3), needsSetup: false };
  return { ...verified, proof: { oldTests: [], probing, unread: [], doubts } };
}
