import { type CommandResult, passed } from "../core/command.ts";
import type { Sha } from "../core/git.ts";
import type { Patch } from "../core/job.ts";
import { settingsPath } from "../core/settings.ts";
import type { Applied } from "../git/clone.ts";
import { detectSetup } from "../sandbox/detect-setup.ts";
import type { Workspace } from "../sandbox/sandbox.ts";
import type { JobContext } from "./context.ts";
import { JobFault } from "./fault.ts";

/** The repository's own setup failed. Whether a change is to blame is for the caller to find out. */
export class SetupFault extends JobFault {
  declare readonly command: CommandResult;

  constructor(command: CommandResult) {
    super(`The repository's setup failed. If it is the wrong command, set \`setup\` in \`${settingsPath}\`.`, command);
  }
}

export async function openWorkspace({ sandbox, clone, settings, signal }: JobContext, commit: Sha): Promise<Workspace> {
  if (sandbox.kind === "missing") {
    throw new JobFault(`The server has no sandbox, so it runs no code. ${sandbox.reason}`);
  }
  return sandbox.sandbox.open({ gitDir: clone.gitDir, commit, env: settings.env, signal });
}

/** Gives `use` a clean checkout on which the repository's setup has run, and removes it afterwards. */
export async function onCleanCheckout<T>(
  context: JobContext,
  commit: Sha,
  use: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  const workspace = await openWorkspace(context, commit);
  try {
    const setup = context.settings.setup ?? detectSetup(await context.clone.files(commit).list(""));
    const failure = await runWithNetwork(context, workspace, setup);
    if (failure) throw new SetupFault(failure);
    if (setup.length > 0) await workspace.forgetChanges();
    return await use(workspace);
  } finally {
    await workspace.close();
  }
}

/** Returns the first command that fails. */
export async function runWithNetwork(
  context: JobContext,
  workspace: Workspace,
  commands: string[],
): Promise<CommandResult | null> {
  for (const command of commands) {
    const result = await workspace.run(command, { timeoutMs: context.timeLimitMs, network: true });
    if (!passed(result)) return result;
  }
  return null;
}

export async function applyStored({ clone, patches }: JobContext, patch: Patch, onto: Sha): Promise<Applied> {
  await clone.fetch(patch.base);
  await clone.fetch(onto);
  return clone.apply(await patches.load(patch.id), onto);
}
