import type { Request } from "../../core/intent.ts";
import { compareTimes } from "../../core/issue.ts";
import { hasLiveRun } from "../../core/run.ts";
import type { InputOf } from "../inputs.ts";
import { hasLabel } from "../label.ts";
import { end } from "./ending.ts";
import { type IssueFacts, refuseOutsider, tell, withInbox } from "./update.ts";

export function absorbLabel(facts: IssueFacts, input: InputOf<"labelled">, byMaintainer: boolean): IssueFacts {
  const { by, at, label, issue } = input;
  const current = facts.run?.intent.request;
  const stillOn = hasLabel(facts.snapshot, label);
  if (!stillOn || (current && compareTimes(at, current.at) < 0)) return facts;
  if (!byMaintainer) return hasLiveRun(facts) ? facts : refuseOutsider(facts, by, facts.ref.number);

  const request: Request = { by, at, issue, label, command: null };
  if (!hasLiveRun(facts)) return requestRun(facts, request);

  // The run's own label, put on again later: so it was taken off, too briefly for a snapshot to show.
  const { request: running, observed } = facts.run.intent;
  const putOnAgain = observed.label && label === running.label && compareTimes(at, running.at) > 0;
  return putOnAgain ? requestRun(end(facts, "label-removed"), request) : facts;
}

/** The first request stands, so that a label and a `/plan` at once make one run. */
export function requestRun(facts: IssueFacts, request: Request): IssueFacts {
  const { issue, defaultBranch } = facts.snapshot;
  const address = { topic: `start:${request.at}`, to: [request.by], on: facts.ref.number };
  if (!issue.open) return tell(facts, address, { kind: "issue-closed" });
  if (!defaultBranch) return tell(facts, address, { kind: "empty-repository" });
  return withInbox(facts, { next: facts.inbox.next ?? request, newIssue: null });
}
