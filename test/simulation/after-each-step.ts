import type { Comment } from "../../src/run/snapshot.ts";
import { type Commit, changedPaths, history } from "./git.ts";
import { OVERALL, parse, passes, SHARED_TEST } from "./project.ts";
import { mergeBaseOf } from "./reads.ts";
import { Violation } from "./violation.ts";
import { APP, type Branch, type CheckRun, type World, type Write } from "./world.ts";

type RefUpdate = Extract<Write, { kind: "ref" }>;

/** Judges what the app did in the latest step. */
export function judgeStep(world: World) {
  const write = world.writes.at(-1);
  if (world.jobsRun.at(-1)?.step === world.step) judgeJob(world);
  if (write?.step !== world.step) return;
  if (write.kind === "ref") judgeRefUpdate(world, write);
  if (write.kind === "check") judgeCheck(world, write.check);
  if (write.kind === "post") judgePost(world, write);
  if (write.kind === "open-pull") judgeNewPull(world, write.branch);
}

function judgeRefUpdate(world: World, write: RefUpdate) {
  const { branch, from, to, change, fencedAt } = write;
  const [parent] = to.parents;
  if (from && from !== parent) {
    throw new Violation("fastForward", `${to.sha} was made for ${parent.sha}, not ${from.sha}.`);
  }
  const earlier =
    change && world.writes.find((other) => other !== write && other.branch === branch && other.change === change);
  if (earlier) {
    const invariant = branch.removed.has(earlier.to) ? "fastForward" : "once";
    throw new Violation(invariant, `The change in ${to.sha} had landed before, as ${earlier.to.sha}.`);
  }

  const known = world.looks.filter((look) => look.branch === branch && look.storedAt < fencedAt);
  if (known.some(({ ended }) => ended)) throw new Violation("fence", `${to.sha} was pushed after the run's end.`);
  if (isStopped(world, branch, known.at(-1)?.step ?? 0))
    throw new Violation("fence", `${to.sha} was pushed after a stop.`);

  const code = changedPaths(parent.tree, to.tree).filter((path) => path !== branch.planPath);
  if (code.length === 0) return;
  // GitHub merges the base into whatever the head is by then, so the plan that counts is the one last seen.
  const plan = change === null ? known.findLast((look) => look.plan)?.plan : planInForce(branch, parent);
  requireQuorum(world, branch, plan, fencedAt, `${to.sha} changes ${code.join(", ")}`);
}

/** A stop holds until a resume or a retry. One given elsewhere, or within the same few steps, may count as later. */
function isStopped(world: World, branch: Branch, seenUpTo: number) {
  const stop = world.deedsOn(branch, "stop").findLast(({ step }) => step < seenUpTo);
  const lastLookBefore = world.looks.findLast(({ step }) => step < stop?.step)?.step ?? 0;
  const lifts = ({ kind, step }) => (kind === "resume" || kind === "retry") && step > lastLookBefore;
  return stop !== undefined && !world.deeds.some(lifts);
}

/** The app's own removal of the plan file voids nothing. */
function planInForce(branch: Branch, commit: Commit): string | undefined {
  const line = [...history(commit)];
  const lastWith = line.findLast(({ tree }) => branch.planPath in tree);
  const removedByApp = [...line, ...branch.removed.keys()].some(
    ({ by, parents: [parent], tree }) => by === APP && parent?.tree[branch.planPath] && !tree[branch.planPath],
  );
  return commit.tree[branch.planPath] ?? (removedByApp ? lastWith?.tree[branch.planPath] : undefined);
}

function requireQuorum(world: World, branch: Branch, plan: string | undefined, asOf: number, what: string) {
  const known = world.looks.filter((look) => look.branch === branch && look.storedAt < asOf);
  const isVoid = ({ step }) => known.some((look) => look.step > step && look.plan !== undefined && look.plan !== plan);
  const approvals = world.deedsOn(branch, "approve").filter((deed) => deed.plan === plan && !isVoid(deed));
  const approvers = new Set(approvals.map(({ by }) => by));
  if (!plan || !parse(plan).plan || approvers.size < world.settings.approvals) {
    throw new Violation("approval", `${what}, and ${approvers.size} maintainers have approved that plan.`);
  }

  const look = known.at(-1);
  const verdicts = new Map(world.deedsOn(branch, "approve", "object").map((deed) => [deed.by, deed]));
  const objection = [...verdicts.values()].find(
    ({ kind, step, review }) => kind === "object" && step < look.step && !look.dismissed.includes(review),
  );
  const reviewsAreOfCode = look.wasReady || look.plan === undefined;
  if (objection && !reviewsAreOfCode) throw new Violation("approval", `${what}, against ${objection.by}'s objection.`);
}

function judgeCheck(world: World, check: CheckRun) {
  const { state, target, commit } = check;
  if (state !== "success" && state !== "neutral" && state !== "skipped") return;
  const { branch } = world.looks.at(-1);
  const plan = planInForce(branch, commit);
  const tasks = (plan && parse(plan).plan?.tasks) || [];
  const isSkipped = (id: string) =>
    world.deedsOn(branch, "skip").some((skip) => skip.target === id) ||
    tasks.some((task) => task.id === id && task.dependsOn.some(isSkipped));

  if (state !== "success") {
    const quit = world.deeds.some((deed) => deed.kind === "quit" && (deed.branch ?? branch) === branch);
    if (!quit && !isSkipped(target)) throw new Violation("neutral", `"${check.name}" is ${state} on ${commit.sha}.`);
    return;
  }
  if (target !== null) return;

  const what = `${commit.sha} is green`;
  requireQuorum(world, branch, plan, world.step, what);
  const acceptedAfter = (step: number) =>
    world.deeds.some(
      (deed) =>
        deed.kind === "accept" &&
        deed.branch === branch &&
        !world.looks.some((look) => look.step > deed.step && look.step < step),
    );
  const excused = !passes(OVERALL, mergeBaseOf(world, commit).tree) && acceptedAfter(0);
  const commands = [
    ...tasks.filter(({ id }) => !isSkipped(id)).flatMap((task) => task.commands),
    ...(excused ? [] : [OVERALL]),
  ];
  const unproven = commands.find((command) => !world.passed.has(`${world.objects.id(commit.tree)} ${command}`));
  if (unproven) throw new Violation("green", `${what}, but \`${unproven}\` never passed on its tree.`);

  const weakening = world.writes.find(
    ({ to }) => commit.tree[SHARED_TEST] && to?.tree[SHARED_TEST] === commit.tree[SHARED_TEST],
  );
  if (weakening && !acceptedAfter(weakening.step)) {
    throw new Violation("green", `${what}, but nobody accepted the weaker tests of ${weakening.to.sha}.`);
  }
}

/** A write that was in flight may land beside its replacement. One of the two must be gone once the app is at rest. */
function judgePost(world: World, { comment, among }: Extract<Write, { kind: "post" }>) {
  const wasLate = (post: Comment) => world.writes.some((write) => write.comment === post && write.late);
  if (copiesOf(comment, among).filter((copy) => !wasLate(copy)).length > 1) {
    throw new Violation("once", "A comment was posted twice.");
  }
}

export function copiesOf(comment: Comment, among: Comment[]) {
  const marker = comment.body.slice(comment.body.lastIndexOf("\n"));
  return among.filter(({ by, body }) => by === APP && body.endsWith(marker));
}

function judgeNewPull(world: World, branch: Branch) {
  if (world.writes.filter((write) => write.kind === "open-pull" && write.branch === branch).length > 1) {
    throw new Violation("once", `${branch.name} got a second pull request.`);
  }
  if (world.pulls.length > world.requests) {
    throw new Violation("once", "There are more pull requests than maintainers asked for.");
  }
}

function judgeJob(world: World) {
  const { key, kind, branch, failedAt } = world.jobsRun.at(-1);
  const costly = kind === "plan" || kind === "change" || kind === "summarise";
  if (costly && world.jobsRun.filter((job) => job.key === key).length > 1) {
    throw new Violation("limits", `A finished ${kind} job was run again.`);
  }
  const failures = failedAt
    ? world.jobsRun.filter((job) => job.branch === branch && job.failedAt === failedAt).length
    : 0;
  const chances = world.deeds.filter(({ kind }) => ["approve", "retry", "accept"].includes(kind)).length;
  if (failures > 3 * chances) throw new Violation("limits", `${failures} attempts at one piece of work have failed.`);
}
