import type { PlannedFile, TaskId } from "../../plan/plan.ts";
import { digest } from "../../text/digest.ts";
import { commitMessage } from "../commit-messages.ts";
import type { Round } from "../intent.ts";
import type { Job } from "../job.ts";
import { choiceSubject, commandSubject, dismissKey, jobKey } from "../keys.ts";
import type { Changed } from "../result.ts";
import { resultOf, resultsOf, wasMarkedReady } from "../run.ts";
import {
  type Approved,
  choicesAbout,
  type Doubts,
  type Implementation,
  isSettled,
  type LastVerification,
  type Review,
  VERIFICATION,
  type Work,
} from "../situation.ts";
import { assessAttempts } from "./attempts.ts";
import { landingOf } from "./landing.ts";
import { type Assessed, overallCommands } from "./planning.ts";
import { doubtsOf, nextProbeJob, shownOf } from "./proof.ts";
import { assessReview, isReviewed } from "./review.ts";
import { assessTasks, schedule } from "./tasks.ts";
import { assessVerification, baseFailures, type Scope, summariseJob, summaryOf } from "./verification.ts";

/** From approval to done. Each of these starts when the one before is settled: merging the base, the tasks, follow-ups, and the last verification with the review beside it. */
export function assessImplementation(facts: Approved): Assessed {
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
  const followUps = run.intent.rounds
    .filter(({ kind }) => kind === "follow-up")
    .map((round) => {
      const commands = scope.commands.filter((command) => !base.commands.includes(command));
      return { round, work: assessFollowUp(facts, round, { ...scope, commands }, tasksSettled && !base.due) };
    });
  const followUpIsOpen = tasksSettled && !followUps.every(({ work }) => isSettled(work));
  if (followUpIsOpen && base.due) due.push(base.due);
  due.push(...followUps.flatMap(({ work }) => (work.state === "running" ? [work.job] : [])));

  const built = tasksSettled && !followUpIsOpen;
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
  const working = due.length > 0 || approvalsToDismiss.some(({ refusal }) => refusal === null);
  const finished = proven && approvalsToDismiss.length === 0;
  const phase = working ? "implementing" : finished ? "done" : "blocked";
  const catchUpRefusal = caughtUp?.refusal ?? null;
  return {
    stage: {
      phase,
      approval,
      catchUpRefusal,
      tasks,
      followUps,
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
    due: [...due, ...nextProbeJob({ shown })],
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

/** A change that people asked of the finished code. It may also touch the files that they commented on. */
function assessFollowUp(facts: Approved, round: Round, scope: Scope, mayStart: boolean): Work {
  const { feedback } = round;
  const subject = digest("follow-up", round.number, ...feedback.map(({ key }) => key));
  const commented = feedback.flatMap(({ thread }): PlannedFile[] =>
    thread ? [{ action: "edit", path: thread.path }] : [],
  );
  const work = assessAttempts(facts, {
    subject,
    choices: choiceSubject(facts.approval, subject),
    assignment: { kind: "follow-up", feedback },
    files: [...scope.files, ...commented],
    commands: scope.commands,
    commitMessage: commitMessage(facts, "followUp"),
  });
  if (isSettled(work)) return work;

  const common = { subject: work.subject, retries: work.retries, failed: work.failed };
  const [skip] = choicesAbout(facts, work.subject, "skip");
  if (skip) return { ...common, state: "skipped", by: skip.by, reason: skip.reason, through: null };
  return mayStart ? work : { ...common, state: "waiting", on: [] };
}
