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
  const findings = [...(verified?.proof?.doubts ?? []), ...weakenings(change)].filter((doubt) => {
    const isDeclarable = doubt.kind === "broken" || (doubt.kind === "weakened" && doubt.declarable);
    return !(isDeclarable && isDeclaredNow(facts, change, doubt.path));
  });
  const failure = findings.some(({ kind }) => kind === "broken") && verified?.oldTestFailure;
  return { findings, runs: failure ? [failure] : [] };
}

function isDeclaredNow({ approval }: Approved, { taskId }: Changed, path: string): boolean {
  return declares(approval.plan.tasks.find(({ id }) => id === taskId)?.breaks ?? [], path);
}

/** All that was shown about a landed change, with the probes that ran after it had landed. */
export function shownOf(facts: Approved, change: Changed): Shown {
  const verified = firstVerification(facts, change);
  const oldTests = (verified?.proof?.oldTests ?? []).map((old) => ({
    ...old,
    declared: old.declared || isDeclaredNow(facts, change, old.path),
  }));
  const proof = verified?.proof ? { ...verified.proof, oldTests } : null;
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
