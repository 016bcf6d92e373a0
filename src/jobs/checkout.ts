import pTimeout from "p-timeout";
import { settingsPath } from "../config/settings.ts";
import type { Clone } from "../git/clones.ts";
import { GitTooOld, type Merged } from "../git/merge.ts";
import type { BaseToMerge, Sha } from "../git/objects.ts";
import type { Applied } from "../git/patches.ts";
import { missingIn } from "../project/missing.ts";
import type { Patch } from "../run/result.ts";
import { describeLack, type ProvidedTool, type SetupReport } from "../run/setup-report.ts";
import { type Checkout, type Sandbox, SetupError, type Workspace } from "../sandbox/sandbox.ts";
import { type JobContext, JobFault } from "./context.ts";
import { commandsOf, fetchHistoryIfAsked, installSource, type SetupContext, setupOf } from "./learn-setup.ts";

/** The repository's own setup failed. Whether a change is to blame is for the caller to find out. */
export class SetupFault extends JobFault {
  declare readonly command: SetupError["command"];

  constructor({ command, tools }: SetupError, source: string, isPlans: boolean) {
    const missing = missingIn(command.output);
    const what = isPlans
      ? "A Setup command under the plan's Verification failed."
      : `The repository's setup failed${source === "setup" ? "" : `, as learnt from ${source || "its files"}`}.`;
    const fix = isPlans ? "change it in the plan" : `set \`setup\` in \`${settingsPath}\``;
    const causes = [...(missing ? [`\`${missing}\` is not installed.`] : []), ...tools.flatMap(describeLack)];
    super([what, ...causes, `If it is the wrong command, ${fix}.`].join(" "), command);
  }
}

/** What to do about a program or dependency that setup did not install. */
export function howToInstall(name: string, tools: ProvidedTool[]): string {
  const fix = `Install it with a \`Setup\` line under the plan's Verification, or with \`setup\` in \`${settingsPath}\`.`;
  return [`\`${name}\` is not installed.`, ...tools.flatMap(describeLack), fix].join(" ");
}

type CheckoutContext = SetupContext &
  Pick<JobContext, "sandbox" | "signal" | "timeLimitMs"> &
  Partial<Pick<JobContext, "warn">>;

export type SetUpWorkspace = Workspace & { report: SetupReport };

/** The sandbox that serves this repository, if any does. */
export function sandboxFor({ sandbox, settings }: Pick<JobContext, "sandbox" | "settings">): Sandbox | undefined {
  if (sandbox.kind === "ready") return sandbox.sandbox;
  return settings.image === null ? undefined : sandbox.forOwnImages;
}

/** A checkout on which nothing has run, unless `more` holds a setup. */
export async function openWorkspace(
  context: CheckoutContext,
  commit: Sha,
  more: Partial<Checkout> = {},
): Promise<Workspace> {
  const { sandbox: choice, clone, settings, base, signal, warn: onRefusal } = context;
  const { env, image } = settings;
  const sandbox = sandboxFor(context);
  const origin = base && { ...base, url: clone.url };
  if (sandbox) return sandbox.open({ gitDir: clone.gitDir, commit, origin, env, image, signal, onRefusal, ...more });
  const reason = choice.kind === "missing" ? choice.reason : "";
  throw new JobFault(`The server has no sandbox, so it runs no code. ${reason}`);
}

/** A clean checkout on which the repository's setup has run. `planned` files are kept even if git ignores them. */
export async function openWithSetup(
  context: CheckoutContext,
  commit: Sha,
  planned?: string[],
): Promise<SetUpWorkspace> {
  const { clone, settings, base, planSetup = [], timeLimitMs: timeoutMs } = context;
  const learnt = await setupOf(context, commit);
  const history = fetchHistoryIfAsked(clone, base?.commit ?? commit, learnt);
  // The download ends only with the whole job, and the caller may stop waiting sooner.
  await pTimeout(history, { milliseconds: Number.POSITIVE_INFINITY, signal: context.signal });
  const setup = { ...learnt, timeoutMs, shared: await installSource(context, commit, learnt) };
  const env = { ...learnt.env, ...settings.env };
  const workspace = await openWorkspace(context, commit, { setup, env, planned }).catch((error: unknown) => {
    if (!(error instanceof SetupError)) throw error;
    throw new SetupFault(error, learnt.source, planSetup.includes(error.command.command));
  });
  const { source, leftOut, services } = learnt;
  const { tools = [], failed = [] } = workspace.setUp ?? {};
  return { ...workspace, report: { source, commands: commandsOf(learnt), tools, failed, leftOut, services } };
}

/** Gives `use` the workspace of `openWithSetup`, and removes it afterwards. */
export async function onCleanCheckout<T>(
  context: CheckoutContext,
  commit: Sha,
  use: (workspace: SetUpWorkspace) => Promise<T>,
  planned?: string[],
): Promise<T> {
  const workspace = await openWithSetup(context, commit, planned);
  try {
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
  const start = patch.merge ? (await automaticMerge(clone, onto, patch.merge)).commit : onto;
  return clone.apply(await patches.load(patch.id), start);
}

export async function automaticMerge(clone: Clone, head: Sha, base: BaseToMerge): Promise<Merged> {
  for (const commit of [base.commit, head, base.since]) await clone.fetch(commit);
  try {
    return await clone.merge(head, base);
  } catch (error) {
    throw error instanceof GitTooOld ? new JobFault(error.message) : error;
  }
}
