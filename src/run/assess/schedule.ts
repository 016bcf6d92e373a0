import type { Job } from "../job.ts";
import { faultOf } from "../run.ts";
import type { Implementation, WorkIn } from "../situation.ts";
import { type Approved, choicesAbout } from "./approved.ts";

const SIDE_BY_SIDE = 4;

type Tasks = Implementation["tasks"];

/** Picks the tasks that run now, and sends the others that could run back to waiting. */
export function schedule(facts: Approved, tasks: Tasks): { tasks: Tasks; due: Job[] } {
  const running = tasks.flatMap(({ task, work }) => (work.state === "running" ? [{ task, work }] : []));
  // These stay due, so that their faults are reported, but they take up no place.
  const faulted = running.filter(({ work }) => faultOf(facts.run, work.job.key));
  // First come, first served, so that a task that becomes ready never displaces one that is under way.
  const ready = running
    .filter((each) => !faulted.includes(each))
    .toSorted((a, b) => readySince(facts, a, tasks) - readySince(facts, b, tasks));

  // A task with Setup runs alone, and none overtakes it while it waits.
  const alone = ready.findIndex(({ task }) => task.setup.length > 0);
  const active = ready.slice(0, alone === -1 ? SIDE_BY_SIDE : Math.min(SIDE_BY_SIDE, Math.max(alone, 1)));

  return {
    tasks: tasks.map(({ task, work }) => {
      if (work.state !== "running" || [...active, ...faulted].some((chosen) => chosen.task === task)) {
        return { task, work };
      }
      const { subject, retries, failed } = work;
      return { task, work: { subject, retries, failed, state: "waiting", on: [] } };
    }),
    due: [...oneLandingAtATime(active.map(({ work }) => work)), ...faulted.map(({ work }) => work.job)],
  };
}

function oneLandingAtATime(works: WorkIn<"running">[]): Job[] {
  const [first] = works.filter(({ step }) => step === "landing").sort((a, b) => (a.passedAt ?? 0) - (b.passedAt ?? 0));
  return works.filter((work) => work.step !== "landing" || work === first).map(({ job }) => job);
}

/** When the task became ready, with the branch's commits for a clock: as its last dependency landed, or on a retry. */
function readySince(facts: Approved, { task, work }: Tasks[number], tasks: Tasks): number {
  const { commits } = facts.branch;
  const dependencies = tasks.flatMap((other) =>
    task.dependsOn.includes(other.task.id) && other.work.state === "verified" ? [other.work.commit] : [],
  );
  const retriedOn = choicesAbout(facts, work.subject, "retry").at(-1)?.head;
  const landed = commits.findLastIndex(({ sha }) => dependencies.includes(sha));
  // A retry comes after the commit that was the head then, and before the next.
  return retriedOn ? Math.max(landed, commits.findIndex(({ sha }) => sha === retriedOn) + 0.5) : landed;
}
