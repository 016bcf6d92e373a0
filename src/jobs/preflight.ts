import { callsIn } from "../plan/shell/parse.ts";
import { missingIn } from "../project/missing.ts";
import { type CommandResult, passed } from "../run/command-result.ts";
import type { VerifyJob } from "../run/job.ts";
import type { Verified } from "../run/result.ts";
import type { Workspace } from "../sandbox/sandbox.ts";
import { quoteWord } from "../text/shell-word.ts";
import { onCleanCheckout } from "./checkout.ts";
import type { JobContext } from "./context.ts";
import { runApproved, runCommands, withTexts } from "./proof/trial.ts";

type Findings = Pick<Verified, "runs" | "flaky" | "setup" | "failsWithPlan" | "missing">;

/** Runs the commands on the base with the plan file, as they will be at the end. `runs` are as on the base alone. */
export async function preflight(job: VerifyJob, context: JobContext): Promise<Findings> {
  const { planPath = "", planText = "", later = [] } = job.preflight ?? {};
  const commit = await withTexts(context, job.commit, [{ path: planPath, text: planText }]);
  const paths = await context.clone.files(commit).list("");
  return onCleanCheckout(context, job.commit, async (workspace) => {
    // Only now, since setup has a network, and a build can run what a Markdown file holds.
    await workspace.restore(commit);
    const absent = await absentPrograms(context, workspace, later);
    const withPlan = await runCommands(context, workspace, job.commands);
    if (!withPlan.runs.every(passed)) await workspace.restore(job.commit);

    const runs: CommandResult[] = [];
    const failsWithPlan: CommandResult[] = [];
    for (const run of withPlan.runs) {
      const alone = passed(run) || run.timedOut ? run : await runApproved(context, workspace, run.command);
      if (passed(alone) && !passed(run)) failsWithPlan.push(run);
      runs.push(alone);
    }
    const complaints = runs.flatMap((run) => (passed(run) ? [] : (missingIn(run.output, paths) ?? [])));
    const missing = [...new Set([...complaints, ...absent])];
    return { runs, flaky: withPlan.flaky, setup: workspace.report, failsWithPlan, missing };
  });
}

/** Only those that are looked for on the PATH, since a task may create a script of its own. */
async function absentPrograms(context: JobContext, workspace: Workspace, commands: string[]): Promise<string[]> {
  const names = commands.flatMap((command) => callsIn(command)).flatMap(({ path }) => /^\w[\w.+-]*$/.exec(path) ?? []);
  if (names.length === 0) return [];
  const look = `for name in ${[...new Set(names)].map(quoteWord).join(" ")}; do command -v $name > /dev/null || echo $name; done`;
  const { output } = await workspace.run(look, { timeoutMs: context.timeLimitMs });
  return output.split("\n").filter((line) => names.includes(line));
}
