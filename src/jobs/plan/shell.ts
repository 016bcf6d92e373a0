import type { Tool } from "../../agent/tool.ts";
import { runTool } from "../../agent/tools/common.ts";
import type { Sha } from "../../git/objects.ts";
import type { CommandResult } from "../../run/command-result.ts";
import type { PlanJob } from "../../run/job.ts";
import { describeLack } from "../../run/setup-report.ts";
import type { Workspace } from "../../sandbox/sandbox.ts";
import { keepEnd } from "../../text/cut.ts";
import { openWithSetup, openWorkspace, SetupFault, sandboxFor } from "../checkout.ts";
import { faultFrom, type JobContext } from "../context.ts";
import { withTexts } from "../proof/trial.ts";

const COMMAND_TIMEOUT_MS = 5 * 60_000;

type Shell = {
  tools: Tool[];
  /** Begins the repository's setup, so that it runs while the planner reads. Otherwise the first command does. */
  prepare(): void;
  close(): Promise<void>;
};

/** `news` is what the planner must be told of the setup. */
type Opened = { opened: Workspace; news: string };

/**
 * The planner's shell. A prompt is not a guard, so there is none unless the sandbox confines it. Tests write where they
 * please, so the checkout is writable, and is put back before each command. Nothing ever leaves it.
 */
export function plannerShell(job: PlanJob, shared: JobContext, draft: () => string | null): Shell {
  const { commit, planPath } = job;
  const closing = new AbortController();
  const context = { ...shared, signal: AbortSignal.any([shared.signal, closing.signal]) };
  const isConfined = sandboxFor(context)?.confines ?? false;
  let opening: Promise<Opened> | undefined;

  /** After a failure, the next call tries again. */
  function ready(): Promise<Opened> {
    opening ??= open().catch((error: unknown) => {
      opening = undefined;
      throw error;
    });
    return opening;
  }

  async function open(): Promise<Opened> {
    try {
      // Setup has a network, and the plan is not approved.
      const withoutPlan = job.revision ? await withTexts(context, commit, [{ path: planPath, text: null }]) : commit;
      const opened = await openWithSetup(context, withoutPlan);
      const { failed, tools } = opened.report;
      const lacks = [
        ...failed.map(({ command }) => `Setup goes on without \`${command}\`, which fails.`),
        ...tools.flatMap(describeLack),
      ];
      return { opened, news: lacks.map((lack) => `[${lack} So it will be for the tasks.]\n`).join("") };
    } catch (error) {
      if (!(error instanceof SetupFault)) throw error;
      const failure = `$ ${error.command.command}\n${keepEnd(error.command.output, 2_000)}`;
      const news = `[${error.message} Nothing is installed here. Say so first under Approach.]\n${failure}\n[Your command:]\n`;
      return { opened: await openWorkspace(context, commit), news };
    }
  }

  async function run(command: string): Promise<CommandResult> {
    const { opened, news } = await ready();
    opening = Promise.resolve({ opened, news: "" });
    const text = draft();
    const tree: Sha = await withTexts(context, commit, text ? [{ path: planPath, text }] : []);
    await opened.restore(tree);
    const timeoutMs = Math.min(COMMAND_TIMEOUT_MS, context.timeLimitMs);
    // The files are back, but an earlier command may also have staged something.
    await opened.run("git reset --quiet", { timeoutMs });
    const result = await opened.run(command, { timeoutMs, services: context.settings.services });
    const frozen = await opened.freeze(tree);
    const wrote = frozen.kind === "refused" || frozen.patch.length > 0;
    const refusal = `\nRefused: what this changed in the repository is undone. While planning, the only file that you can write is ${planPath}, with write_file or edit_file.`;
    return { ...result, output: news + result.output + (wrote ? refusal : "") };
  }

  const tool = runTool(
    "Run a command to learn something, such as git log or the project's tests. The repository's setup has run, and your plan file is there. There is no network, and whatever a command changes in the repository is undone.",
    run,
  );
  const call: typeof tool.call = (input) => tool.call(input).catch(withoutShell);
  return {
    tools: isConfined ? [{ ...tool, call }] : [],
    prepare() {
      // The first command meets the error again, and reports it.
      if (isConfined) ready().catch(() => {});
    },
    async close() {
      closing.abort();
      await (await opening?.catch(() => null))?.opened.close();
    },
  };
}

/** A plan can be written from the files alone, so a workspace that does not open stops nothing. */
function withoutShell(error: unknown): string {
  const fault = faultFrom(error);
  if (!fault) throw error;
  return `No command can run. ${fault.message} Go on with the other tools.`;
}
