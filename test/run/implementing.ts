import { assess } from "../../src/run/assess/assess.ts";
import { dismissAll, look, push, review, say, verified, withSnapshot } from "./facts.ts";

// Ways to read and to steer the facts of an approved run.

export const workOf = (facts, id: string) => assess(facts).stage.tasks.find(({ task }) => task.id === id).work;

/** Each task's state, and the last verification's. */
export function states(facts) {
  const { tasks, verification } = assess(facts).stage;
  return Object.fromEntries([
    ...tasks.map(({ task, work }) => [task.id, work.state]),
    ["Verification", verification.state],
  ]);
}

/** The tasks that the model is asked for now. */
export const beingWritten = (facts) =>
  assess(facts).jobs.flatMap((job) => (job.kind === "change" ? (job.assignment.task?.id ?? job.assignment.kind) : []));

export const commanded = (facts, text: string) => look(say(facts, text));

/** A person edits the plan, and it is approved again. */
export const approvedAgain = (facts, text: string) => dismissAll(look(review(look(push(facts, text)), "approved")));

/** A force-push that takes the newest commit off the branch. */
export function withoutLastCommit(facts) {
  const commits = facts.snapshot.branch.commits.slice(0, -1);
  return look(withSnapshot(facts, { branch: { ...facts.snapshot.branch, commits, head: commits.at(-1).sha } }));
}

/** A `verify` outcome in which the commands that `fails` picks fail, and nobody has worked by hand. */
export function failing(fails: (command: string, job) => boolean) {
  return (job) => {
    if (job.byHand) return { kind: "untouched" };
    const runs = job.commands.flatMap(
      (command) => verified({ ...job, commands: [command] }, +fails(command, job)).runs,
    );
    return { ...verified(job), runs };
  };
}
