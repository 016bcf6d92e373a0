import { keepStart } from "../text/cut.ts";
import type { Slice } from "./issue.ts";
import { type IssueRecord, resultsOf } from "./run.ts";

/** The latest pull request for this issue that was merged with an approved plan, for the planner of the next. */
export function sliceBefore({ run }: IssueRecord): Slice | undefined {
  if (!run) return undefined;
  const { ending, approval, pull, earlier } = run.intent;
  if (ending?.cause !== "merged" || !approval || pull === null) return earlier;

  const committed = resultsOf(run, "committed").map(({ change }) => change);
  const changes = resultsOf(run, "changed").filter(({ patch }) => committed.includes(patch.id));
  const outdated = changes.flatMap((change) => change.outdated ?? []);
  const { issues = [], nextSteps = [] } = resultsOf(run, "summarised").at(-1) ?? {};
  const summary = [
    ...changes.flatMap(({ taskId, assignment, summary }) => (summary ? `${taskId ?? assignment}: ${summary}` : [])),
    ...changes.flatMap(({ memory }) => memory).flatMap((note) => (outdated.includes(note) ? [] : `Decision: ${note}`)),
    ...(ending.unfinished ?? []).map((work) => `Not finished: ${work}`),
    ...issues.map((issue) => `Noted before its review, and perhaps dealt with since: ${issue}`),
    ...nextSteps.map(({ text }) => `Suggested before its review: ${text}`),
  ];
  const { planText, plan } = approval;
  return { pull, planText, summary: summary.map((line) => keepStart(line, 1_000)), later: plan.later ?? [] };
}
