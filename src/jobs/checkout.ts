import { settingsPath } from "../config/settings.ts";
import type { Applied } from "../git/clones.ts";
import type { Sha } from "../git/objects.ts";
import { type CommandResult, passed } from "../run/command-result.ts";
import type { Patch } from "../run/result.ts";
import { detectSetup } from "../sandbox/detect-setup.ts";
import { type Sandbox, SandboxError, type Workspace } from "../sandbox/sandbox.ts";
import { type JobContext, JobFault } from "./context.ts";
import { sameInputsIn } from "./setup-inputs.ts";

/** The repository's own setup failed. Whether a change is to blame is for the caller to find out. */
export class SetupFault extends JobFault {
  declare readonly command: CommandResult;

  constructor(command: CommandResult) {
    super(`The repository's setup failed. If it is the wrong command, set \`setup\` in \`${settingsPath}\`.`, command);
  }
}

type CheckoutContext = Pick<JobContext, "sandbox" | "clone" | "settings" | "signal" | "timeLimitMs">;

/** The sandbox that serves this repository, if any does. */
export function sandboxFor({ sandbox, settings }: Pick<JobContext, "sandbox" | "settings">): Sandbox | undefined {
  if (sandbox.kind === "ready") return sandbox.sandbox;
  return settings.image === null ? undefined : sandbox.forOwnImages;
}

export async function openWorkspace(context: CheckoutContext, commit: Sha): Promise<Workspace> {
  const { sandbox: choice, clone, settings, signal } = context;
  const sandbox = sandboxFor(context);
  if (!sandbox) {
    throw new JobFault(
      `The server has no sandbox, so it runs no code. ${choice.kind === "missing" ? choice.reason : ""}`,
    );
  }
  const { env, image } = settings;
  return sandbox.open({ gitDir: clone.gitDir, commit, env, image, signal }).catch(asFault);
}

/** Gives `use` a clean checkout on which the repository's setup has run, and removes it afterwards. */
export async function onCleanCheckout<T>(
  context: CheckoutContext,
  commit: Sha,
  use: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  const workspace = await openWorkspace(context, commit);
  try {
    await setUp(context, workspace, commit);
    return await use(workspace);
  } finally {
    await workspace.close();
  }
}

async function setUp(
  { clone, settings, timeLimitMs }: CheckoutContext,
  workspace: Workspace,
  commit: Sha,
): Promise<void> {
  const commands = settings.setup ?? detectSetup(await clone.files(commit).list(""));
  if (commands.length === 0) return;
  const sameInputs = sameInputsIn(clone, settings.planDir);
  const failure = await workspace.setUp({ commands, timeoutMs: timeLimitMs, sameInputs }).catch(asFault);
  if (failure) throw new SetupFault(failure);
  await workspace.forgetChanges();
}

/** Returns the first command that fails. */
export async function runWithNetwork(
  context: CheckoutContext,
  workspace: Workspace,
  commands: string[],
): Promise<CommandResult | null> {
  for (const command of commands) {
    const result = await workspace.run(command, { timeoutMs: context.timeLimitMs, network: true }).catch(asFault);
    if (!passed(result)) return result;
  }
  return null;
}

function asFault(error: unknown): never {
  throw error instanceof SandboxError ? new JobFault(error.message) : error;
}

export async function applyStored({ clone, patches }: JobContext, patch: Patch, onto: Sha): Promise<Applied> {
  await clone.fetch(patch.base);
  await clone.fetch(onto);
  return clone.apply(await patches.load(patch.id), onto);
}
