import type { ApplicationFunctionOptions, Probot } from "probot";

export { parsePlan, type Repository } from "./plan/parse-plan.ts";
export type {
  Break,
  ManualStep,
  Note,
  ParsedPlan,
  Plan,
  PlannedFile,
  Problem,
  Question,
  Reuse,
  Risk,
  Task,
  TaskId,
  Verification,
} from "./plan/plan.ts";

/** The Probot app function, for `probot run` or a server of your own. The server's code loads when it is called. */
export async function planfirst(probot: Probot, options: Partial<ApplicationFunctionOptions> = {}): Promise<void> {
  const { loadInto } = await import("./cli/start-app.ts");
  await loadInto(probot, options);
}

export default planfirst;
