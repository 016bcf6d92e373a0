import { issueKey } from "../../src/run/issue.ts";
import type { Comment } from "../../src/run/snapshot.ts";
import type { Store } from "../../src/store/store.ts";
import { type Commit, changedPaths, history } from "./git.ts";
import { OVERALL, parse, passes, SHARED_TEST } from "./project.ts";
import { mergeBaseOf } from "./reads.ts";
import { Violation } from "./violation.ts";
import type { Worker } from "./worker.ts";
import { APP, type Branch, type World, type Write, type WriteRequest } from "./world.ts";

type RefUpdate = Extract<Write, { kind: "ref" }>;

/** Judges what the app did in the latest step. */
export async function judgeStep(world: World, store: Store) {
  const write = world.writes.at(-1);
  if (world.jobsRun.at(-1)?.step === world.step) judgeJob(world);
  if (world.effectsRecorded.at(-1)?.step === world.step) judgeRecordedEffect(world);
  if (world.request?.step === world.step) judgeRequest(world, world.request);
  if (write?.step !== world.step) return;
  if (write.kind === "ref") judgeRefUpdate(world, write);
  if (write.kind === "ref" && write.change !== null) await requireStoredCommit(store, write);
  if (write.kind === "check") judgeCheck(world, write);
  if (write.kind === "post") judgePost(world, write);
  if (write.kind === "open-pull") judgeNewPull(world, write.branch);
}

function judgeRecordedEffect(world: World) {
  const { key } = world.effectsRecorded.at(-1);
  if (!world.effectsArrived.has(key)) throw new Violation("order", `${key} is recorded, and GitHub has not seen it.`);
}

function judgeRequest(world: World, { worker, sentAt }: WriteRequest) {
  if (worker.lostHoldAt < sentAt) {
    throw new Violation("fence", `A write was sent in step ${sentAt}, after a takeover in step ${worker.lostHoldAt}.`);
  }
  const drewPeople = (write: Write) => write.worker === worker && ["request-review", "mark-ready"].includes(write.kind);
  if (world.showedAt.get(worker) === world.step && world.writes.some(drewPeople)) {
    throw new Violation("order", "A pass asked for review before its view was written.");
  }
}

/** Otherwise a crash would leave a commit on the branch that the app takes for a person's. */
async function requireStoredCommit(store: Store, { worker: { order }, to }: RefUpdate) {
  const results = await store.jobs.results(issueKey(order.issue), order.run);
  if (!results.some(({ kind, commit }) => kind === "committed" && commit === to.sha)) {
    throw new Violation("order", `The branch moved to ${to.sha}, which is not stored.`);
  }
}

function judgeRefUpdate(world: World, write: RefUpdate) {
  const { branch, from, to, change, sentAt } = write;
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

  requireBound(world, write);

  const known = world.readings.filter((reading) => reading.branch === branch && reading.storedAt < sentAt);
  if (known.some(({ ended }) => ended)) throw new Violation("fence", `${to.sha} was pushed after the run's end.`);
  if (isStopped(world, branch, known.at(-1)?.step ?? 0))
    throw new Violation("fence", `${to.sha} was pushed after a stop.`);

  const code = changedPaths(parent.tree, to.tree).filter((path) => path !== branch.planPath);
  if (code.length === 0) return;
  // GitHub merges the base into whatever the head is by then, so the plan that counts is the one last seen.
  const plan = change === null ? known.findLast((reading) => reading.plan)?.plan : planInForce(branch, parent);
  requireQuorum(world, branch, plan, sentAt, `${to.sha} changes ${code.join(", ")}`);
}

/** Each retry allows one more repair of CI, or one more merge of the base. */
function requireBound(world: World, { branch, worker }: RefUpdate) {
  const subjectOf = ({ order }: Worker) => order.job.message?.split(/[\n']/)[0];
  const limit = { "Repair what CI found": 3, "Merge branch ": 5 }[subjectOf(worker)];
  const made = world.writes.filter(
    (write) => write.kind === "ref" && write.branch === branch && subjectOf(write.worker) === subjectOf(worker),
  );
  const retries = world.actions.filter(({ kind }) => kind === "retry").length;
  if (made.length > limit + retries)
    throw new Violation("limits", `"${subjectOf(worker)}" was committed ${made.length} times.`);
}

/** A stop holds until a resume or a retry. One given elsewhere, or within the same few steps, may count as later. */
function isStopped(world: World, branch: Branch, seenUpTo: number) {
  const stop = world.actionsOn(branch, "stop").findLast(({ step }) => step < seenUpTo);
  const lastReadingBefore = world.readings.findLast(({ step }) => step < stop?.step)?.step ?? 0;
  const lifts = ({ kind, step }) => (kind === "resume" || kind === "retry") && step > lastReadingBefore;
  return stop !== undefined && !world.actions.some(lifts);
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
  const known = world.readings.filter((reading) => reading.branch === branch && reading.storedAt < asOf);
  const isVoid = ({ step }) =>
    known.some((reading) => reading.step > step && reading.plan !== undefined && reading.plan !== plan);
  const approvals = world.actionsOn(branch, "approve").filter((action) => action.plan === plan && !isVoid(action));
  const approvers = new Set(approvals.map(({ by }) => by));
  if (!plan || !parse(plan).plan || approvers.size < world.settings.approvals) {
    throw new Violation("approval", `${what}, and ${approvers.size} maintainers have approved that plan.`);
  }

  const reading = known.at(-1);
  const verdicts = new Map(world.actionsOn(branch, "approve", "object").map((action) => [action.by, action]));
  const objection = [...verdicts.values()].find(
    ({ kind, step, review }) => kind === "object" && step < reading.step && !reading.dismissed.includes(review.id),
  );
  // A review of code stays one, even if a force-push brings back the plan that the app had removed.
  const firstToShowIt = known.find(({ step }) => step >= objection?.step) ?? reading;
  const reviewsAreOfCode = reading.wasReady || [firstToShowIt, reading].some(({ plan }) => plan === undefined);
  if (objection && !reviewsAreOfCode) throw new Violation("approval", `${what}, against ${objection.by}'s objection.`);
}

function judgeCheck(world: World, { check, worker, sentAt }: Extract<Write, { kind: "check" }>) {
  const { state, target, commit } = check;
  if (state !== "success" && state !== "neutral" && state !== "skipped") return;
  const { branch } = worker.reading;
  const plan = planInForce(branch, commit);
  const tasks = (plan && parse(plan).plan?.tasks) || [];
  const isSkipped = (id: string) =>
    world.actionsOn(branch, "skip").some((skip) => skip.target === id) ||
    tasks.some((task) => task.id === id && task.dependsOn.some(isSkipped));

  if (state !== "success") {
    const quit = world.actions.some((action) => action.kind === "quit" && (action.branch ?? branch) === branch);
    if (!quit && !isSkipped(target)) throw new Violation("neutral", `"${check.name}" is ${state} on ${commit.sha}.`);
    return;
  }
  if (target !== null) return;

  const what = `${commit.sha} is green`;
  requireQuorum(world, branch, plan, sentAt, what);
  const acceptedAfter = (step: number) =>
    world.actions.some(
      (action) =>
        action.kind === "accept" &&
        action.branch === branch &&
        !world.readings.some((reading) => reading.step > action.step && reading.step < step),
    );
  const excused = !passes(OVERALL, mergeBaseOf(world.main, commit).tree) && acceptedAfter(0);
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
  const costly = kind === "plan" || kind === "change" || kind === "review" || kind === "summarise";
  if (costly && world.jobsRun.filter((job) => job.key === key).length > 1) {
    throw new Violation("limits", `A finished ${kind} job was run again.`);
  }
  const failures = failedAt
    ? world.jobsRun.filter((job) => job.branch === branch && job.failedAt === failedAt).length
    : 0;
  const chances = world.actions.filter(({ kind }) => ["approve", "retry", "accept"].includes(kind)).length;
  if (failures > 3 * chances) throw new Violation("limits", `${failures} attempts at one piece of work have failed.`);
}
