import type { Sha } from "../../git/objects.ts";
import type { TaskId } from "../../plan/plan.ts";
import type { Feedback } from "../feedback.ts";
import type { LandJob } from "../job.ts";
import { landKey, planRemovalId } from "../keys.ts";
import type { Changed, Committed } from "../result.ts";
import { resultsOf, wasMarkedReady } from "../run.ts";
import type { Approved, Facts } from "../situation.ts";
import { MAX_CHANGED_PATHS } from "../snapshot.ts";

export type Landing = {
  /** `removed`: it was on the branch, and a person's force-push took it off. It is never put back. */
  state: "on-branch" | "removed";
  made: Committed;
};

/** Whether a change reached the branch. Read off the branch itself, so a crash around the ref update loses nothing. */
export function landingOf(facts: Facts, change: string): Landing | null {
  const { run } = facts;
  const commits = resultsOf(run, "committed").filter((made) => made.change === change);
  const present = commits.find((made) => isOnBranch(facts, made.commit));
  if (present) return { state: "on-branch", made: present };

  const onceThere = [...run.intent.observed.commits, ...resultsOf(run, "landed").map((landed) => landed.commit)];
  const gone = commits.find((made) => onceThere.includes(made.commit));
  return gone ? { state: "removed", made: gone } : null;
}

export function isOnBranch({ snapshot }: Facts, commit: Sha): boolean {
  return snapshot.branch?.commits.some(({ sha }) => sha === commit) ?? false;
}

/** From then on, feedback is about the code, and gives a follow-up commit. */
export function reviewsAreOfCode(facts: Facts): boolean {
  return wasMarkedReady(facts) || appRemovedPlan(facts);
}

export function appRemovedPlan(facts: Facts): boolean {
  const { approval } = facts.run.intent;
  if (!approval || facts.snapshot.branch?.plan) return false;
  // A commit that never reached the branch does not count: then it was a person who deleted the plan.
  return landingOf(facts, planRemovalId(approval.number)) !== null;
}

export function landJob(facts: Facts, job: Pick<LandJob, "change" | "onto" | "message"> & Partial<LandJob>): LandJob {
  const key = landKey(facts, job.change, job.onto);
  return { kind: "land", key, createsBranch: false, verifiedTree: null, ...job };
}

/** Whether a task that landed had this note. One that comes after the last task has started reaches none. */
export function wasGiven(facts: Facts, note: Feedback): boolean {
  return resultsOf(facts.run, "changed").some(
    ({ notes, patch }) => notes.includes(note.key) && landingOf(facts, patch.id),
  );
}

/** `undone`: its commit is on the branch, but a later one, such as a revert or a repair, took all of it back. */
export type Built = { change: Changed; landing: Landing; state: "present" | "removed" | "undone" };

/** The changes that landed for a task id, under any version of the plan, and what has become of each. */
export function builtVersions(facts: Approved, id: TaskId): Built[] {
  return resultsOf(facts.run, "changed").flatMap((change): Built[] => {
    const landing = change.taskId === id && landingOf(facts, change.patch.id);
    if (!landing) return [];
    if (landing.state === "removed") return [{ change, landing, state: "removed" }];
    return [{ change, landing, state: isUndone(facts, change) ? "undone" : "present" }];
  });
}

function isUndone({ approval, branch }: Approved, { paths }: Changed): boolean {
  // A file that one task creates and another deletes is meant to leave no trace.
  const planned = approval.plan.tasks.flatMap(({ files }) => files);
  const isScaffolding = (path: string): boolean =>
    ["create", "delete"].every((action) => planned.some((file) => file.action === action && file.path === path));
  const lasting = paths.filter((path) => !isScaffolding(path));
  const seesAll = branch.changedPaths.length < MAX_CHANGED_PATHS;
  return seesAll && lasting.length > 0 && !lasting.some((path) => branch.changedPaths.includes(path));
}
