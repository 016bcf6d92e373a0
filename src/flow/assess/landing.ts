import type { Sha } from "../../core/git.ts";
import type { LandJob } from "../../core/job.ts";
import type { Committed } from "../../core/result.ts";
import { resultsOf } from "../../core/run.ts";
import type { Facts } from "../../core/situation.ts";
import { jobKey } from "../keys.ts";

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

export function landJob(facts: Facts, job: Pick<LandJob, "change" | "onto" | "message"> & Partial<LandJob>): LandJob {
  const key = jobKey(facts, "land", job.change, job.onto);
  return { kind: "land", key, createsBranch: false, verifiedTree: null, ...job };
}
