import type { SummariseJob, WorkRecord } from "../job.ts";
import { jobKey } from "../keys.ts";
import type { Changed, JobKey, Summarised } from "../result.ts";
import { resultOf } from "../run.ts";
import type { Implementation, Work } from "../situation.ts";
import type { Approved } from "./approved.ts";

/** One summary for each approval. Later pushes and follow-ups change only the facts beside it, which need no model. */
export function summariseJob(facts: Approved, tasks: Implementation["tasks"], repairs: Changed[]): SummariseJob {
  const record: WorkRecord[] = [
    ...tasks.map(({ task, work }) => ({ title: `${task.id}: ${task.title}`, failed: work.failed, ...account(work) })),
    ...repairs.map((change) => ({ title: "Repair after the last verification", failed: [], ...accountOf(change) })),
  ];
  return { kind: "summarise", key: summaryKey(facts), planText: facts.approval.planText, record };
}

/** Null until the approved plan has been carried out to the end once. */
export function summaryOf(facts: Approved): Summarised | null {
  return resultOf(facts.run, summaryKey(facts), "summarised") ?? null;
}

function summaryKey(facts: Approved): JobKey {
  return jobKey(facts, "summarise", facts.approval.number);
}

type Account = Pick<WorkRecord, "outcome" | "notes" | "diff">;

function account(work: Work): Account {
  if (work.state === "skipped") return { outcome: `Skipped by a maintainer. ${work.reason}`, notes: [], diff: "" };
  if (work.state === "verified" && work.change) return accountOf(work.change);
  return { outcome: "Verified as it stood on the branch, after a person's push.", notes: [], diff: "" };
}

function accountOf(change: Changed): Account {
  const findings = change.findings.map(({ message }) => message);
  return {
    outcome: `Verified. The implementer said: ${change.summary}`,
    notes: [...change.memory, ...findings],
    diff: change.diff,
  };
}
