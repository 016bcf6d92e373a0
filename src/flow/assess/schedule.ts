import type { Job } from "../../core/job.ts";
import type { Implementation, WorkIn } from "../../core/situation.ts";
import type { Branch } from "../../core/snapshot.ts";
import type { Task } from "../../plan/plan.ts";
import { covers } from "../../plan/planned-files.ts";

const SIDE_BY_SIDE = 4;

type Tasks = Implementation["tasks"];

/** Picks the tasks that run now, and sends the others that could run back to waiting. */
export function schedule(tasks: Tasks, branch: Branch): { tasks: Tasks; due: Job[] } {
  // First come, first served, so that a task that becomes ready never displaces one that is under way.
  const ready = tasks
    .flatMap(({ task, work }) => (work.state === "running" ? [{ task, work }] : []))
    .toSorted((a, b) => readySince(a.task, tasks, branch) - readySince(b.task, tasks, branch));

  const active: typeof ready = [];
  for (const next of ready) {
    const runsAlone = next.task.setup.length > 0;
    if (active.length === SIDE_BY_SIDE || (runsAlone && active.length > 0)) break;
    if (!active.some(({ task }) => shareFiles(task, next.task))) active.push(next);
    if (runsAlone) break;
  }

  return {
    tasks: tasks.map(({ task, work }) => {
      if (work.state !== "running" || active.some((chosen) => chosen.task === task)) return { task, work };
      const { subject, retries, failed } = work;
      return { task, work: { subject, retries, failed, state: "waiting", on: [] } };
    }),
    due: oneLandingAtATime(active.map(({ work }) => work)),
  };
}

function oneLandingAtATime(works: WorkIn<"running">[]): Job[] {
  const [first] = works.filter(({ step }) => step === "landing").sort((a, b) => (a.passedAt ?? 0) - (b.passedAt ?? 0));
  return works.filter((work) => work.step !== "landing" || work === first).map(({ job }) => job);
}

/** The position on the branch of the last commit that the task had to wait for. */
function readySince(task: Task, tasks: Tasks, branch: Branch): number {
  const commits = tasks.flatMap(({ task: { id }, work }) =>
    task.dependsOn.includes(id) && work.state === "verified" ? [work.commit] : [],
  );
  return branch.commits.findLastIndex(({ sha }) => commits.includes(sha));
}

function shareFiles(a: Task, b: Task): boolean {
  return a.files.some((one) => b.files.some((other) => covers(one, other.path) || covers(other, one.path)));
}
