import { basename } from "node:path";
import { sandboxFor } from "../jobs/checkout.ts";
import { parsePlan } from "../plan/parse-plan.ts";
import type { Plan } from "../plan/plan.ts";
import { describeProblem } from "../plan/problems.ts";
import { slugOf } from "../run/begin-run.ts";
import type { Approval } from "../run/intent.ts";
import { detectSetup } from "../sandbox/detect-setup.ts";
import { digest } from "../text/digest.ts";
import { localBranch } from "./branch.ts";
import { askConsent, commandsToRun } from "./consent.ts";
import type { LocalRun } from "./facts.ts";
import { commitWithPlan } from "./plan-commits.ts";
import type { PlanOnDisk } from "./plan-file.ts";
import { USER } from "./planner.ts";
import type { ImplementResult, Report } from "./results.ts";
import { reportRun } from "./run-report.ts";
import type { Session } from "./session.ts";
import { BLOCKED, Stop } from "./stop.ts";
import { itemised } from "./terminal.ts";
import { workThrough } from "./work-through.ts";

/** The user's yes is the approval, and covers the text that was read before the question. */
export async function implementPlan(
  session: Session,
  onDisk: PlanOnDisk,
  yes: boolean,
): Promise<Report<ImplementResult>> {
  const { repository, clone, settings, sandbox: choice, terminal } = session;
  const paths = await clone.files(repository.head).list("");
  const { plan, problems } = parsePlan(onDisk.text, { paths });
  if (!plan) {
    const errors = problems.filter(({ severity }) => severity === "error").map(describeProblem);
    throw new Stop(BLOCKED, itemised(`${onDisk.path ?? onDisk.file} has errors. Mend them first:`, errors));
  }
  const sandbox = sandboxFor(session);
  if (!sandbox) {
    throw new Stop(
      BLOCKED,
      `There is no sandbox, so no code is run. ${choice.kind === "missing" ? choice.reason : ""}`,
    );
  }

  if (problems.length > 0) terminal.say(`\n${itemised("The plan has warnings:", problems.map(describeProblem))}`);
  terminal.say(`\n${commandsToRun(plan, settings, settings.setup ?? detectSetup(paths), sandbox)}\n`);
  if (!yes) await askConsent(terminal);

  terminal.say(`Implementing with ${session.models.implementer.name}.`);
  const run = await approve(session, onDisk, plan);
  return reportRun(session, run, await workThrough(session, run));
}

/** As on GitHub, the branch begins with the plan, unless it lies outside the repository or is not to be kept. */
async function approve(session: Session, { file, path, text }: PlanOnDisk, plan: Plan): Promise<LocalRun> {
  const { repository, clone, settings } = session;
  const name = basename(file);
  const branch = localBranch(session, slugOf(name.replace(/\.md$/i, "")) || "plan");
  const committed = path === null ? null : await clone.files(repository.head).read(path);
  // Git may have checked the file out with other line endings.
  const isCommitted = committed?.kind === "text" && committed.text.replaceAll("\r", "") === text.replaceAll("\r", "");
  if (path !== null && settings.keepPlan && !isCommitted) {
    const tree = await clone.treeOf(await commitWithPlan(session, path, text));
    await branch.holdBack(tree, committed?.kind === "text" ? "Revise the plan" : "Add the plan");
  }

  const approval: Approval = {
    number: 1,
    approvers: [USER],
    commit: branch.commits().at(-1)?.sha ?? repository.head,
    planBlob: digest(text),
    planText: text,
    plan,
    behind: false,
  };
  const planOnBranch = path !== null && (settings.keepPlan || committed?.kind === "text");
  return { approval, planPath: path ?? `${settings.planDir}/${name}`, planOnBranch, branch, results: [] };
}
