import { declares } from "../../proof/doubts.ts";
import { type Finding, weakenings } from "../../proof/finding.ts";
import type { ProbeResult } from "../../proof/proof.ts";
import type { CommandResult } from "../command-result.ts";
import type { ProbeJob } from "../job.ts";
import { probeKey } from "../keys.ts";
import type { Changed, Verified } from "../result.ts";
import { faultOf, resultOf, resultsOf } from "../run.ts";
import type { Approved, Facts, Implementation, Shown } from "../situation.ts";

/** The run that holds a change's proof: its first, on the commit that it was written for. */
export function firstVerification({ run }: Facts, { patch }: Changed): Verified | undefined {
  return resultsOf(run, "verified").find(({ change, commit }) => change === patch.id && commit === patch.base);
}

/** What a maintainer must accept about a change, without what a later version of the plan has declared. */
export function doubtsOf(facts: Approved, change: Changed): { findings: Finding[]; runs: CommandResult[] } {
  const verified = firstVerification(facts, change);
  const breaks = facts.approval.plan.tasks.find(({ id }) => id === change.taskId)?.breaks ?? [];
  const shown = (verified?.proof?.doubts ?? []).filter(
    (doubt) => doubt.kind !== "broken" || !declares(breaks, doubt.path),
  );
  const failure = shown.some(({ kind }) => kind === "broken") && verified?.oldTestFailure;
  return { findings: [...shown, ...weakenings(change)], runs: failure ? [failure] : [] };
}

/** All that was shown about a landed change, with the probes that ran after it had landed. */
export function shownOf(facts: Facts, change: Changed): Shown {
  const verified = firstVerification(facts, change);
  const proof = verified?.proof ?? null;
  if (!verified || proof?.probing?.kind !== "probed") return { change, proof, probes: [], pending: null };

  const { results: tried, more, needsSetup } = proof.probing;
  const key = probeKey(facts, change.patch.id);
  const further: ProbeResult[] | undefined = resultOf(facts.run, key, "probed")?.results;
  const job: ProbeJob = { kind: "probe", key, patch: change.patch, runs: verified.runs, tried, needsSetup };
  const pending = more && !further && !faultOf(facts.run, key) ? job : null;
  return { change, proof, probes: [...tried, ...(further ?? [])], pending };
}

/** One at a time, and nothing waits for it. */
export function nextProbeJob({ shown }: Pick<Implementation, "shown">): ProbeJob[] {
  return shown.flatMap(({ pending }) => pending ?? []).slice(0, 1);
}
