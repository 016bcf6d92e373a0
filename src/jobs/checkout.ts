import { settingsPath } from "../config/settings.ts";
import type { Sha } from "../git/objects.ts";
import type { Applied } from "../git/patches.ts";
import type { CommandResult } from "../run/command-result.ts";
import type { Patch } from "../run/result.ts";
import { detectSetup } from "../sandbox/detect-setup.ts";
import type { Sandbox, Workspace } from "../sandbox/sandbox.ts";
import { type JobContext, JobFault } from "./context.ts";
import { sameInputsIn } from "./setup-inputs.ts";

/** The repository's own setup failed. Whether a change is to blame is for the caller to find out. */
export class SetupFault extends JobFault {
  declare readonly command: CommandResult;

  constructor(command: CommandResult) {
    super(`The repository's setup failed. If it is the wrong command, set \`setup\` in \`${settingsPath}\`.`, command);
  }
}

type CheckoutContext = Pick<JobContext, "sandbox" | "clone" | "settings" | "signal" | "timeLimitMs"> &
  Partial<Pick<JobContext, "warn">>;

/** The sandbox that serves this repository, if any does. */
export function sandboxFor({ sandbox, settings }: Pick<JobContext, "sandbox" | "settings">): Sandbox | undefined {
  if (sandbox.kind === "ready") return sandbox.sandbox;
  return settings.image === null ? undefined : sandbox.forOwnImages;
}

export async function openWorkspace(context: CheckoutContext, commit: Sha): Promise<Workspace> {
  const {
    sandbox: choice,
    clone,
    settings: { env, image },
    signal,
    warn: onRefusal,
  } = context;
  const sandbox = sandboxFor(context);
  if (sandbox) return sandbox.open({ gitDir: clone.gitDir, commit, env, image, signal, onRefusal });
  const reason = choice.kind === "missing" ? choice.reason : "";
  throw new JobFault(`The server has no sandbox, so it runs no code. ${reason}`);
}

export async function setupOf({ clone, settings }: CheckoutContext, commit: Sha): Promise<string[]> {
  return settings.setup ?? detectSetup(await clone.files(commit).list(""));
}

/** Gives `use` a clean checkout on which the repository's setup has run, and removes it afterwards. */
export async function onCleanCheckout<T>(
  context: CheckoutContext,
  commit: Sha,
  use: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  const { clone, settings, timeLimitMs: timeoutMs } = context;
  const commands = await setupOf(context, commit);
  const workspace = await openWorkspace(context, commit);
  try {
    if (commands.length > 0) {
      const failure = await workspace.setUp({ commands, timeoutMs, sameInputs: sameInputsIn(clone, settings.planDir) });
      if (failure) throw new SetupFault(failure);
      await workspace.forgetChanges();
    }
    return await use(workspace);
  } finally {
    await workspace.close();
  }
}

/** For `catch`: a failed setup gives null, and any other error is thrown again. */
export function nullIfSetupFailed(error: unknown): null {
  if (error instanceof SetupFault) return null;
  throw error;
}

export async function applyStored({ clone, patches }: JobContext, patch: Patch, onto: Sha): Promise<Applied> {
  await clone.fetch(patch.base);
  await clone.fetch(onto);
  return clone.apply(await patches.load(patch.id), onto);
}
