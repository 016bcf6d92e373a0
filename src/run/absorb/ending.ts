import { assess } from "../assess/assess.ts";
import type { Delivery } from "../event.ts";
import type { Ending, Reached } from "../intent.ts";
import { compareTimes, type Login } from "../issue.ts";
import { hasLabel, labelKey } from "../label.ts";
import { resultsOf } from "../run.ts";
import { type Facts, isImplementation } from "../situation.ts";
import { unfinishedWork } from "../status/steps.ts";
import { withIntent } from "./update.ts";

/** Ends the run for good, and notes how far it had come. */
export function end(facts: Facts, cause: Ending["cause"], by: Login | null = null): Facts {
  const branchIsGone = cause === "merged" || cause === "branch-deleted";
  const reached = branchIsGone ? facts.run.intent.reached : reachedBy(facts);
  return withIntent(facts, { ending: { cause, by, ...reached } });
}

/** A run that ended some other way leaves its open pull request with a check that does not pass. Quitting lifts that. */
export function quitEndedRun(facts: Facts, by: Login): Facts | null {
  const { ending } = facts.run.intent;
  if (!ending || ending.by !== null || facts.snapshot.pull?.state !== "open") return null;
  return withIntent(facts, { ending: { ...ending, cause: "quit", by } });
}

/** Keeps what `end` must know if the next look finds the branch merged or deleted. */
export function noteReached(facts: Facts): Facts {
  return withIntent(facts, { reached: reachedBy(facts) });
}

function reachedBy(facts: Facts): Reached {
  const { stage } = assess(facts);
  return {
    unfinished: isImplementation(stage) ? unfinishedWork(stage) : null,
    verifiedHead: isImplementation(stage) && stage.finished ? (facts.snapshot.branch?.head ?? null) : null,
  };
}

/** Why the run is over, if it is. Webhooks count too, because what was closed may have been reopened since. */
export function causeToEnd(facts: Facts, deliveries: Delivery[]): Ending["cause"] | null {
  const { run, snapshot } = facts;
  const { request, observed } = run.intent;
  const closings = deliveries.flatMap(({ event }) => (event.kind === "closed" ? [event] : []));

  if (snapshot.pull?.state === "merged") return "merged";
  if (!snapshot.branch && (snapshot.pull || resultsOf(run, "landed").length > 0)) return "branch-deleted";
  if (snapshot.pull?.state === "closed" || closings.some(({ pull }) => pull === snapshot.pull?.number)) {
    return "pull-closed";
  }
  if (snapshot.issue.gone) return "issue-gone";
  const issueWasClosed = closings.some(({ pull, at }) => pull === null && compareTimes(at, request.at) > 0);
  if (!snapshot.issue.open || issueWasClosed) return "issue-closed";
  // A label that the app put on can come off before a snapshot has shown it.
  const wasOn = observed.label || facts.effectsDone.get(labelKey(run)) === null;
  return wasOn && !hasLabel(snapshot, request.label) ? "label-removed" : null;
}
