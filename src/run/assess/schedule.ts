import type { Task } from "../../plan/plan.ts";
import type { Job } from "../job.ts";
import { overlap } from "../overlap.ts";
import { faultOf } from "../run.ts";
import { type Approved, choicesAbout, type Implementation } from "../situation.ts";
import { jobsOfQueue } from "./queue.ts";

const SIDE_BY_SIDE = 4;

type Tasks = Implementation["tasks"];

/** Picks the tasks that run now, and sends the others that could run back to waiting. */
export function schedule(facts: Approved, tasks: Tasks): { tasks: Tasks; due: Job[] } {
  const running = tasks.flatMap(({ task, work }) => (work.state === "running" ? [{ task, work }] : []));
  // These stay due, so that their faults are reported, but they take up no place.
  const faulted = running.filter(({ work }) => faultOf(facts.run, work.job.key));
  // First come, first served, so that a task that becomes ready never displaces one that is under way.
  const inTurn = (list: typeof running, waitsFor: WaitsFor): typeof running =>
    list
      .map((each) => ({ ...each, since: readySince(facts, each, tasks, waitsFor) }))
      .sort((a, b) => a.since - b.since);
  const ready = inTurn(
    running.filter((each) => !faulted.includes(each)),
    dependsOn,
  );

  // Two tasks that change one file would mostly conflict, and the later one be written twice.
  const order = ready.map(({ task }) => task);
  const aheadOf = (task: Task): Task[] =>
    order.slice(0, Math.max(0, order.indexOf(task))).filter((other) => sharesFiles(task, other));
  const free = inTurn(
    ready.filter(({ task }) => aheadOf(task).length === 0),
    (task, other) => dependsOn(task, other) || sharesFiles(task, other),
  );
  // A task with Setup runs alone, and none overtakes it while it waits.
  const alone = free.findIndex(({ task }) => task.setup.length > 0);
  const active = free.slice(0, alone === -1 ? SIDE_BY_SIDE : Math.min(SIDE_BY_SIDE, Math.max(alone, 1)));

  // An early verification's fault is reported only if its turn comes.
  const jobs = jobsOfQueue(
    facts,
    active.map(({ work }) => work),
  ).filter(({ key }) => !faultOf(facts.run, key));
  return {
    tasks: tasks.map(({ task, work }) => {
      if (work.state !== "running" || [...active, ...faulted].some((chosen) => chosen.task === task))
        return { task, work };
      const { subject, retries, failed } = work;
      return {
        task,
        work: {
          subject,
          retries,
          failed,
          state: "waiting",
          on: aheadOf(task)
            .slice(-1)
            .map(({ id }) => id),
        },
      };
    }),
    due: [...jobs, ...faulted.map(({ work }) => work.job)],
  };
}

type WaitsFor = (task: Task, other: Task) => boolean;

const dependsOn: WaitsFor = (task, other) => task.dependsOn.includes(other.id);

function sharesFiles(one: Task, other: Task): boolean {
  const pathsOf = ({ files }: Task): string[] => files.map(({ path }) => path);
  return overlap(pathsOf(one), pathsOf(other));
}

/** When the task became ready, with the branch's commits for a clock: as the last that it waited for landed, or on a retry. */
function readySince(facts: Approved, { task, work }: Tasks[number], tasks: Tasks, waitsFor: WaitsFor): number {
  const { commits } = facts.branch;
  const waitedFor = tasks.flatMap((other) =>
    other.work.state === "verified" && waitsFor(task, other.task) ? [other.work.commit] : [],
  );
  const retriedOn = choicesAbout(facts, work.subject, "retry").at(-1)?.head;
  const landed = commits.findLastIndex(({ sha }) => waitedFor.includes(sha));
  // A retry comes after the commit that was the head then, and before the next.
  return retriedOn ? Math.max(landed, commits.findIndex(({ sha }) => sha === retriedOn) + 0.5) : landed;
}
