import type { Sha } from "../../git/objects.ts";
import { passed } from "../command-result.ts";
import type { Job, VerifyJob } from "../job.ts";
import { jobKey } from "../keys.ts";
import type { JobKey, Patch, Result } from "../result.ts";
import { type Run, resultOf, resultsOf } from "../run.ts";
import type { Approved, Facts, WorkIn } from "../situation.ts";

// Finished tasks land in the order in which they were written. As in a merge queue, each is verified at once on top of
// those ahead of it, so that the whole queue waits for the tests only once.

type Results = Pick<Run, "results">;

/** What a commit holds, with `changes` on top: a commit that the app did not make, and then the app's changes in order. */
function contentsOf(run: Results, commit: Sha, changes: string[] = []): string[] {
  const made = resultsOf(run, "committed").find((each) => each.commit === commit && each.onto !== commit);
  return made ? contentsOf(run, made.onto, [made.change, ...changes]) : [commit, ...changes];
}

/** It stays the same as the changes `under` it land, so that its job goes on. */
export function landingCheckKey(facts: Approved, patch: Patch, under: Patch[] = []): JobKey {
  const ids = under.map(({ id }) => id);
  return jobKey(facts, "verify", patch.id, ...contentsOf(facts.run, facts.branch.head, ids));
}

/** A stacked result becomes an ordinary one once one of the commits that were `seen` on the branch holds what it assumed. */
export function withStacksLanded(run: Results, seen: Sha[]): Result[] {
  if (resultsOf(run, "stacked").length === 0) return run.results;
  const landed = [...seen, ...resultsOf(run, "landed").map(({ commit }) => commit)];
  const commits = new Map(landed.map((commit) => [contentsOf(run, commit).join(), commit]));
  return run.results.map((result) => {
    if (result.kind !== "stacked") return result;
    const { key, outcome } = result;
    const commit = commits.get(contentsOf(run, result.commit, result.under).join());
    if (!outcome || !commit) return result;
    return outcome.kind === "verified" ? { ...outcome, key, commit } : { ...outcome, key };
  });
}

export function withLandedResults<F extends Facts>(facts: F): F {
  const { run, snapshot } = facts;
  const seen = [...run.intent.observed.commits, ...(snapshot.branch?.commits ?? []).map(({ sha }) => sha)];
  return { ...facts, run: { ...run, results: withStacksLanded(run, seen) } };
}

/** The jobs of the tasks that are under way. Only the first in the queue may land. */
export function jobsOfQueue(facts: Approved, works: WorkIn<"running">[]): Job[] {
  const queue = works.flatMap(({ queued }) => queued ?? []).sort((a, b) => a.at - b.at);
  const own = works.filter(({ step, queued }) => step !== "landing" || queued === queue[0]).map(({ job }) => job);

  const under: Patch[] = [];
  const early: VerifyJob[] = [];
  for (const { patch, onHead } of queue) {
    const key = landingCheckKey(facts, patch, under);
    const isNeeded = under.length > 0 || patch.base !== facts.branch.head;
    const isKnown = [...facts.run.results, ...own].some((each) => each.key === key);
    if (isNeeded && !isKnown) early.push({ ...onHead, key, under: [...under], prove: undefined });
    // One that is known to fail there will not land, so those behind it do not count on it.
    const stacked = resultOf(facts.run, key, "stacked");
    const fails = stacked && !(stacked.outcome?.kind === "verified" && stacked.outcome.runs.every(passed));
    if (!fails) under.push(patch);
  }
  return [...own, ...early];
}
