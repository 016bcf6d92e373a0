import { localCommand, nothingBuilt } from "../local/command.ts";
import { type ImplementOptions, implementPlan } from "../local/implement-plan.ts";
import { readPlanFile } from "../local/plan-file.ts";
import { openSession } from "../local/session.ts";

/** Carries a plan out on a branch of its own. Returns the exit status. */
export function implement(file: string, options: ImplementOptions & { json?: boolean }): Promise<number> {
  return localCommand({ json: options.json, nothing: nothingBuilt }, async (invocation) => {
    const plan = await readPlanFile(invocation.repository, file);
    return implementPlan(await openSession(invocation, plan.path), plan, options);
  });
}
