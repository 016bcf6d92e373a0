import type { TaskId } from "../../plan/plan.ts";
import type { Round } from "../intent.ts";
import type { Job } from "../job.ts";
import { commandSubject, dismissKey, jobKey } from "../keys.ts";
import type { Changed } from "../result.ts";
import { faultOf, resultOf, resultsOf, wasMarkedReady } from "../run.ts";
import {
  type Approved,
  choicesAbout,
  type Doubts,
  type Implementation,
  isOffer,
  isSettled,
  type LastVerification,
  objectorsOf,
  type Review,
  VERIFICATION,
  type Work,
} from "../situation.ts";
import { assessFollowUp } from "./follow-up.ts";
import { landingOf, reviewsAreOfCode } from "./landing.ts";
import { type Assessed, overallCommands } from "./planning.ts";
import { doubtsOf, nextProbeJob, shownOf } from "./proof.ts";
import { assessReview, isReviewed } from "./review.ts";
import { schedule } from "./schedule.ts";
import { assessTasks } from "./tasks.ts";
import { assessCi, assessMerge, noMerge } from "./upkeep.ts";
import { assessVerification, baseFailures, type Scope, summariseJob, summaryOf } from "./verification.ts";

/**
 * From approval to done. Each of these starts when the one before is settled: catching up with the base, the tasks,
 * follow-ups, a merge of the base, the last verification with the review beside it, and a repair of CI. `revision` is
 * the planner's work on feedback that came since the approval.
 */
export function assessImplementation(facts: Approved, revision?: { round: Round; job: Job }): Assessed {
  const { run, approval } = facts;
  const key = jobKey(facts, "catch-up", approval.number);
  const catchUp: Job = { kind: "catch-up", key, baseBranch: facts.branch.baseBranch };
  const caughtUp = resultOf(run, catchUp.key, "caught-up");
  const upToDate = !approval.behind || caughtUp !== undefined;

  const { tasks, due } = schedule(facts, assessTasks(facts, upToDate));
  if (!upToDate) due.push(catchUp);
  const tasksSettled = upToDate && tasks.every(({ work }) => isSettled(work));

  const { scope, excused } = scopeOf(facts, tasks);
  const base = baseFailures(facts, scope);
  const passable = { ...scope, commands: scope.commands.filter((command) => !base.commands.includes(command)) };
  const followUps = run.intent.rounds
    .filter(({ kind }) => kind === "follow-up")
    .map((round) => ({ round, work: assessFollowUp(facts, round, passable, tasksSettled && !base.due) }));
  const followUpIsOpen = tasksSettled && !followUps.every(({ work }) => isSettled(work));
  if (followUpIsOpen && base.due) due.push(base.due);
  due.push(...followUps.flatMap(({ work }) => jobsOfWork(work)));

  const { merge, trial } = tasksSettled && !followUpIsOpen ? assessMerge(facts, passable) : noMerge;
  if (merge) due.push(...(base.due ? [base.due] : jobsOfWork(merge.work)));

  const built = tasksSettled && !followUpIsOpen && !merge;
  const verification: LastVerification = built ? assessVerification(facts, scope) : { state: "waiting" };
  const review = assessReview(facts, scope, { built, verified: verification.state === "passed" });
  due.push(...jobsOf(verification), ...jobsOfReview(review));

  const landed = resultsOf(run, "changed").filter(({ patch }) => landingOf(facts, patch.id));
  const onBranch = landed.filter(({ patch }) => landingOf(facts, patch.id)?.state === "on-branch");
  const repairs = onBranch.filter(({ assignment }) => assignment === "repair");
  const doubts = doubtsAmong(facts, landed, tasks);
  const accepted = doubts.every(({ acceptedBy }) => acceptedBy !== null);
  const proven = verification.state === "passed" && isReviewed({ review }) && accepted;
  const shown = inForce(facts, onBranch, tasks).map((change) => shownOf(facts, change));

  const summary = summaryOf(facts);
  if (proven && !summary) due.push(summariseJob(facts, tasks, repairs));

  const approvalsToDismiss = approvalsToDismissOf(facts);
  const objectors = reviewsAreOfCode(facts) ? [] : objectorsOf(facts);
  const isHeld = revision !== undefined || objectors.length > 0;
  // Once the pull request is ready, it stays finished while a move of the base is looked into.
  const awaitsTrial = trial !== null && (!wasMarkedReady(facts) || faultOf(run, trial.key) !== undefined);
  const finished = proven && summary !== null && approvalsToDismiss.length === 0 && !isHeld && !awaitsTrial;

  const ci = proven && summary ? assessCi(facts, scope) : null;
  if (ci) due.push(...jobsOfWork(ci.work));
  const jobs = [
    ...(revision ? [revision.job] : []),
    ...due.filter(({ kind }) => !(isHeld && (kind === "land" || kind === "catch-up"))),
  ];
  const working = jobs.length > 0 || awaitsTrial || approvalsToDismiss.some(({ refusal }) => refusal === null);
  const ciHoldsUp = ci?.work.state === "blocked" && !isOffer(ci.work);
  const phase = working ? "implementing" : finished && !ciHoldsUp ? "done" : "blocked";
  const catchUpRefusal = caughtUp?.refusal ?? null;
  return {
    stage: {
      phase,
      approval,
      finished,
      revising: revision?.round ?? null,
      objectors,
      catchUpRefusal,
      tasks,
      followUps,
      merge,
      ci,
      verification,
      review,
      shown,
      repairs,
      leftovers: leftoversAmong(onBranch, tasks),
      doubts,
      excused,
      excusable:
        verification.state === "fails-on-base"
          ? verification.failures.map(({ command }) => command)
          : followUpIsOpen
            ? base.seenOnBranch
            : [],
      summary,
      approvalsToDismiss,
    },
    due: [...jobs, ...(trial ? [trial] : []), ...nextProbeJob({ shown })],
  };
}

function scopeOf(facts: Approved, all: Implementation["tasks"]): { scope: Scope; excused: string[] } {
  const tasks = all.filter(({ work }) => work.state !== "skipped").map(({ task }) => task);
  const planned = new Set([...tasks.flatMap((task) => task.commands), ...overallCommands(facts, facts.approval.plan)]);
  const excused = [...planned].filter(
    (command) => choicesAbout(facts, commandSubject(facts.approval, command), "accept").length > 0,
  );
  const commands = [...planned].filter((command) => !excused.includes(command));
  return { scope: { tasks, files: tasks.flatMap((task) => task.files), commands }, excused };
}

function jobsOfWork(work: Work): Job[] {
  return work.state === "running" ? [work.job] : [];
}

function jobsOf(verification: LastVerification): Job[] {
  if (verification.state === "running") return [verification.job];
  return verification.state === "repairing" ? [verification.work.job] : [];
}

function jobsOfReview(review: Review): Job[] {
  const work = review.state === "done" ? review.repair : review;
  return work?.state === "running" ? [work.job] : [];
}

/** Without the earlier versions of tasks that were built again, in the order in which they landed. */
function inForce(facts: Approved, onBranch: Changed[], tasks: Implementation["tasks"]): Changed[] {
  const current = tasks.flatMap(({ work }) => (work.state === "verified" && work.change?.patch.id) || []);
  const position = ({ patch }: Changed): number =>
    facts.branch.commits.findIndex(({ sha }) => sha === landingOf(facts, patch.id)?.made.commit);
  return onBranch
    .filter(({ taskId, patch }) => taskId === null || current.includes(patch.id))
    .sort((a, b) => position(a) - position(b));
}

function leftoversAmong(onBranch: Changed[], tasks: Implementation["tasks"]): TaskId[] {
  const planned = tasks.filter(({ work }) => work.state !== "skipped").map(({ task }) => task.id);
  return [...new Set(onBranch.flatMap(({ taskId }) => (taskId && !planned.includes(taskId) ? taskId : [])))];
}

/** Over all that ever landed, so that neither a rebase nor a new approval makes a finding go away unseen. */
function doubtsAmong(facts: Approved, landed: Changed[], tasks: Implementation["tasks"]): Doubts[] {
  return landed
    .filter((change) => doubtsOf(facts, change).findings.length > 0)
    .map((change) => ({
      ...doubtsOf(facts, change),
      step:
        tasks.find(({ task, work }) => task.id === change.taskId && work.state === "verified")?.task.id ?? VERIFICATION,
      change,
      acceptedBy: choicesAbout(facts, change.patch.id, "accept")[0]?.by ?? null,
    }));
}

function approvalsToDismissOf(facts: Approved): Implementation["approvalsToDismiss"] {
  if (wasMarkedReady(facts)) return [];
  return (facts.snapshot.pull?.reviews ?? [])
    .filter(({ state }) => state === "approved")
    .map(({ id, by }) => ({ reviewId: id, by, refusal: facts.effectsDone.get(dismissKey(facts.run, id)) ?? null }));
}
