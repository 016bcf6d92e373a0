import type { RunHistory } from "../../run/history.ts";
import type { Intent } from "../../run/intent.ts";

export type State =
  "suggestion" | "planning" | "asking" | "in_review" | "implementing" | "blocked" | "stopped" | "done" | "ended";

/** Coarser than the status comment, which also rests on what GitHub shows. */
export function stateOf(history: RunHistory): State {
  const { intent, wanted, settled, results } = history;
  if (!intent) return "suggestion";
  if (intent.ending) return "ended";
  if (intent.stoppedBy) return "stopped";
  if (intent.approval) {
    if (wanted.length > 0) return "implementing";
    if (intent.reached.verifiedHead !== null) return "done";
    return settled ? "blocked" : "implementing";
  }
  if (wanted.some(({ kind }) => kind === "plan" || kind === "land")) return "planning";
  if (plannerIsAtFault(history, intent)) return "blocked";
  if (intent.answer === null && results.some(({ kind }) => kind === "asked")) return "asking";
  return intent.pull === null ? "planning" : "in_review";
}

/** A fault of the preflight or the survey is only a warning. */
function plannerIsAtFault({ results, starts }: RunHistory, { faultsCleared }: Intent): boolean {
  const latest = starts.findLast(({ kind }) => kind === "plan" || kind === "land");
  const faults = results.filter(({ kind }) => kind === "fault").slice(faultsCleared);
  return faults.some(({ key }) => key === latest?.key);
}
