import type { SummariseJob, WorkRecord } from "../../core/job.ts";
import type { Changed } from "../../core/result.ts";
import type { Implementation, Work } from "../../core/situation.ts";
import { jobKey } from "../keys.ts";
import type { Approved } from "./approved.ts";

/** One summary for each approval. Later pushes and follow-ups change only the facts beside it, which need no model. */
export function summariseJob(facts: Approved, tasks: Implementation["tasks"], repairs: Changed[]): SummariseJob {
  const record: WorkRecord[] = [
    ...tasks.map(({ task, work }) => ({ title: `${task.id}: ${task.title}`, failed: work.failed, ...account(work) })),
    ...repairs.map((change) => ({ title: "Repair after the last verification", failed: [], ...accountOf(change) })),
  ];
  const key = jobKey(facts, "summarise", facts.approval.number);
  return { kind: "summarise", key, planText: facts.approval.planText, record };
}

type Account = Pick<WorkRecord, "outcome" | "notes">;

function account(work: Work): Account {
  if (work.state === "skipped") return { outcome: `Skipped by a maintainer. ${work.reason}`, notes: [] };
  if (work.state === "verified" && work.change) return accountOf(work.change);
  return { outcome: "Written by a person, then verified.", notes: [] };
}

function accountOf(change: Changed): Account {
  const findings = change.findings.map(({ message }) => message);
  return { outcome: `Verified. The implementer said: ${change.summary}`, notes: [...change.memory, ...findings] };
}
