import type { Sha } from "../../git/objects.ts";
import type { Task } from "../../plan/plan.ts";
import type { VerifyJob } from "../job.ts";
import { jobKey } from "../keys.ts";
import type { Verified } from "../result.ts";
import { isAppsCommit, resultOf, resultsOf } from "../run.ts";
import { type Approved, choicesAbout } from "./approved.ts";
import { allPassed, type Unit } from "./attempts.ts";
import { builtVersions, isOnBranch } from "./landing.ts";

type ByHand =
  | { state: "verified"; commit: Sha; change: null; verified: Verified }
  | { state: "running"; step: "verifying-push"; job: VerifyJob; passedAt: null }
  | { state: "failed"; verified: Verified };

/**
 * Whether what people pushed does the task. Looked into on a retry, before any model is called, and when a force-push
 * has replaced the app's commit, as a rebase does. Null if they did not work on it, or there is no cause to look.
 */
export function assessByHand(facts: Approved, task: Task, unit: Unit, removed: boolean): ByHand | null {
  const { run, branch } = facts;
  const passes = resultsOf(run, "verified").filter((result) => result.subject === unit.subject && allPassed(result));
  const standing = passes.findLast(({ commit }) => isOnBranch(facts, commit));
  if (standing) return { state: "verified", commit: standing.commit, change: null, verified: standing };

  const retries = choicesAbout(facts, unit.choices, "retry");
  if (!removed && retries.length === 0 && passes.length === 0) return null;

  const earlierWork = retries.some(({ countEarlierWork }) => countEarlierWork)
    ? builtVersions(facts, task.id).map(({ landing }) => landing.made.commit)
    : [];
  const pushes = branch.commits.flatMap(({ sha, parents: [parent, merged] }) =>
    parent && !merged && (!isAppsCommit(run, sha) || earlierWork.includes(sha)) ? [{ commit: sha, parent }] : [],
  );
  if (pushes.length === 0) return null;

  // Fixed when the retry was chosen, so that a later push does not interrupt the model's attempts.
  const looksAt = removed ? branch.head : retries.at(-1)?.head;
  const key = jobKey(facts, "by-hand", unit.choices, retries.length, passes.length, looksAt);
  const verified = resultOf(run, key, "verified");
  if (verified) return { state: "failed", verified };
  if (resultOf(run, key, "untouched")) return null;

  const job: VerifyJob = {
    kind: "verify",
    key,
    commit: branch.head,
    patch: null,
    commands: task.commands,
    testTheTests: false,
    byHand: { subject: unit.subject, taskId: task.id, files: task.files, pushes, base: branch.mergeBase },
  };
  return { state: "running", step: "verifying-push", job, passedAt: null };
}
