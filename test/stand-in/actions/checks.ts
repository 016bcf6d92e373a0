import { checkRunJson, checkSuiteJson } from "../json/checks.ts";
import type { Account, CheckRun, Hub } from "../state.ts";
import { emit } from "../webhooks/events.ts";

type Action = "created" | "completed" | "rerequested" | "requested_action";

export function emitCheckRun(hub: Hub, run: CheckRun, action: Action, sender: Account, fields: object = {}): void {
  const check_run = { ...checkRunJson(hub, run), check_suite: checkSuiteJson(hub, run.suite) };
  emit(hub, `check_run.${action}`, sender, { check_run, ...fields });
}

/** Throws where GitHub would show no such button. */
export function clickAction(hub: Hub, checkRunId: number, identifier: string, by: Account): void {
  const run = hub.checkRuns.find(({ id }) => id === checkRunId);
  if (!run) throw new Error(`There is no check run ${checkRunId}.`);
  if (run.status !== "completed") throw new Error(`"${run.name}" is not completed, so GitHub shows no buttons on it.`);
  if (!run.actions.some((action) => action.identifier === identifier)) {
    const offered = run.actions.map((action) => action.identifier).join(", ") || "none";
    throw new Error(`"${run.name}" has no action "${identifier}". It has: ${offered}.`);
  }
  emitCheckRun(hub, run, "requested_action", by, { requested_action: { identifier } });
}
