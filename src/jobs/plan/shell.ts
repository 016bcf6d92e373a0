import type { Tool } from "../../agent/tool.ts";
import { runTool } from "../../agent/tools/run.ts";
import type { Sha } from "../../git/objects.ts";
import type { Workspace } from "../../sandbox/sandbox.ts";
import { openWorkspace, sandboxFor } from "../checkout.ts";
import type { JobContext } from "../context.ts";
import { JobFault } from "../fault.ts";

const COMMAND_TIMEOUT_MS = 120_000;

/** The planner's shell. A prompt is not a guard, so there is none unless the sandbox can make it read-only. */
export function readOnlyShell(
  context: JobContext,
  commit: Sha,
  planPath: string,
): { tools: Tool[]; close(): Promise<void> } {
  // Many plans need no command, so the checkout waits for the first.
  let workspace: Workspace | undefined;
  const tool = runTool(
    "Run a command to learn something, such as git log or a tool's version. The repository is read-only (/tmp is not), there is no network, and the repository's setup has not run here, so do not try to build or test.",
    async (command) => {
      workspace ??= await openWorkspace(context, commit);
      const result = await workspace.run(command, {
        timeoutMs: Math.min(COMMAND_TIMEOUT_MS, context.timeLimitMs),
        readOnly: true,
      });
      const hint = `\nRefused: while planning, the only file that you can write is ${planPath}, with write_file or edit_file.`;
      return /read-only file system/i.test(result.output) ? { ...result, output: result.output + hint } : result;
    },
  );
  return {
    tools: sandboxFor(context)?.confines ? [{ ...tool, call: (input) => tool.call(input).catch(withoutShell) }] : [],
    close: async () => workspace?.close(),
  };
}

/** A plan can be written from the files alone, so a workspace that does not open stops nothing. */
function withoutShell(error: unknown): string {
  if (!(error instanceof JobFault)) throw error;
  return `No command can run. ${error.message} Go on with the other tools.`;
}
