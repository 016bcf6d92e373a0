import type { TaskId } from "../../plan/plan.ts";
import { weakenings } from "../../proof/finding.ts";
import type { CatchUpJob, Job } from "../job.ts";
import { dismissKey, jobKey } from "../keys.ts";
import type { Changed } from "../result.ts";
import { resultOf, resultsOf, wasMarkedReady } from "../run.ts";
import { type Doubt, type Implementation, VERIFICATION, type Verification } from "../situation.ts";
import { type Approved, choicesAbout, commandSubject } from "./approved.ts";
import { assessFollowUp, isSettled } from "./follow-ups.ts";
import { landingOf } from "./landing.ts";
import type { Assessed } from "./planning.ts";
import { overallCommands } from "./review.ts";
import { schedule } from "./schedule.ts";
import { summariseJob, summaryOf } from "./summary.ts";
import { assessTasks } from "./tasks.ts";
import { assessVerification, type Scope } from "./verification.ts";

/** From approval to done. Each step starts when the one before it is settled: base, tasks, follow-ups, the whole. */
export function assessImplementation(facts: Approved): Assessed {
  const { run, approval } = facts;
  const catchUp: CatchUpJob = {
    kind: "catch-up",
    key: jobKey(facts, "catch-up", approval.number),
    baseBranch: facts.branch.baseBranch,
  };
  const caughtUp = resultOf(run, catchUp.key, "caught-up");
  const upToDate = !approval.behind || caughtUp !== undefined;

  const { tasks, due } = schedule(facts, assessTasks(facts, upToDate));
  if (!upToDate) due.push(catchUp);
  const tasksSettled = upToDate && tasks.every(({ work }) => isSettled(work));

  const { scope, excused } = scopeOf(facts, tasks);
  const followUps = run.intent.rounds
    .filter(({ kind }) => kind === "follow-up")
    .map((round) => ({ round, work: assessFollowUp(facts, round, scope, tasksSettled) }));
  due.push(...followUps.flatMap(({ work }) => (work.state === "running" ? [work.job] : [])));

  const built = tasksSettled && followUps.every(({ work }) => isSettled(work));
  const verification: Verification = built ? assessVerification(facts, scope) : { state: "waiting" };
  due.push(...jobsOf(verification));

  const landed = resultsOf(run, "changed").filter(({ patch }) => landingOf(facts, patch.id));
  const onBranch = landed.filter(({ patch }) => landingOf(facts, patch.id)?.state === "on-branch");
  const repairs = onBranch.filter(({ assignment }) => assignment === "repair");
  const doubts = doubtsAbout(facts, landed, tasks);
  const proven = verification.state === "passed" && doubts.every(({ acceptedBy }) => acceptedBy !== null);

  const summary = summaryOf(facts);
  if (proven && !summary) due.push(summariseJob(facts, tasks, repairs));

  const strayApprovals = strayApprovalsOf(facts);
  const working = due.length > 0 || strayApprovals.some(({ refusal }) => refusal === null);
  const finished = proven && strayApprovals.length === 0;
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
      repairs,
      leftovers: leftoversAmong(onBranch, tasks),
      doubts,
      excused,
      summary,
      strayApprovals,
    },
    due,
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

function jobsOf(verification: Verification): Job[] {
  if (verification.state === "running") return [verification.job];
  return verification.state === "repairing" ? [verification.work.job] : [];
}

function leftoversAmong(onBranch: Changed[], tasks: Implementation["tasks"]): TaskId[] {
  const inForce = tasks.filter(({ work }) => work.state !== "skipped").map(({ task }) => task.id);
  return [...new Set(onBranch.flatMap(({ taskId }) => (taskId && !inForce.includes(taskId) ? taskId : [])))];
}

/** Over all that ever landed, so that neither a rebase nor a new approval makes a doubt go away unseen. */
function doubtsAbout(facts: Approved, landed: Changed[], tasks: Implementation["tasks"]): Doubt[] {
  return landed
    .filter((change) => weakenings(change).length > 0)
    .map((change) => ({
      target:
        tasks.find(({ task, work }) => task.id === change.taskId && work.state === "verified")?.task.id ?? VERIFICATION,
      change,
      acceptedBy: choicesAbout(facts, change.patch.id, "accept")[0]?.by ?? null,
    }));
}

function strayApprovalsOf(facts: Approved): Implementation["strayApprovals"] {
  if (wasMarkedReady(facts)) return [];
  return (facts.snapshot.pull?.reviews ?? [])
    .filter(({ state }) => state === "approved")
    .map(({ id, by }) => ({ reviewId: id, by, refusal: facts.effectsDone.get(dismissKey(facts.run, id)) ?? null }));
}
