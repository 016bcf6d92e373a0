import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { createExtensions } from "../acp/extensions.ts";
import { type ModelSettings, readModelSettings, secretsOfModels } from "../config/model-settings.ts";
import { parseSettings } from "../config/repository-settings.ts";
import { readSandboxSettings, type SandboxSettings } from "../config/sandbox-settings.ts";
import { type OperatorLimits, readLimits, variableNames } from "../config/server-settings.ts";
import { type Settings, settingsPath } from "../config/settings.ts";
import { type Environment, problemsOf } from "../config/variables.ts";
import { type Clone, createClones } from "../git/clones.ts";
import { findEntry } from "../git/files.ts";
import type { Sha } from "../git/objects.ts";
import { checkedSha, git, tryGit } from "../git/run-git.ts";
import type { Extensions } from "../jobs/context.ts";
import { customsOf } from "../jobs/customs.ts";
import { createModels } from "../model/create-models.ts";
import type { Models } from "../model/model.ts";
import type { Usage } from "../run/usage.ts";
import { chooseSandbox } from "../sandbox/choose-sandbox.ts";
import type { SandboxChoice } from "../sandbox/sandbox.ts";
import type { Secrets } from "../text/secrets.ts";
import { listed, short } from "../text/wording.ts";
import { isPartialClone, originOf, type UserRepository, uncommittedPaths } from "./repository.ts";
import { BLOCKED, itemised, Stop, type Terminal, WRONG_CALL } from "./terminal.ts";

/** What a command has from its first moment. `signal` fires on Ctrl-C; `scratch` is removed at the end. */
export type Invocation = {
  repository: UserRepository;
  terminal: Terminal;
  secrets: Secrets;
  signal: AbortSignal;
  scratch: string;
  /** All that was spent so far. Jobs add to it. */
  usage: Usage;
};

/** The last commit in a private clone, with its settings and a sandbox. */
export type Checkouts = { clone: Clone; sandbox: SandboxChoice; settings: Settings };

/** What a command works with, once the settings are read. */
export type Session = Invocation & Checkouts & { models: Models; extensions: Extensions; limits: OperatorLimits };

/** `planPath` is read from the work tree, so it is no news that it is not committed. */
export async function openSession(invocation: Invocation, planPath: string | null): Promise<Session> {
  const user = readUserSettings(process.env);
  for (const secret of secretsAmong(user)) invocation.secrets.add(secret);
  const models = createModels(user.model, invocation.terminal.say);
  const extensions = createExtensions(user.model, invocation.secrets);
  const checkouts = await openCheckouts(invocation, user.sandbox, planPath);
  return { ...invocation, ...checkouts, models, extensions, limits: user.limits };
}

/** Toolchains are large, and hold nothing of any repository, so they outlast the command. */
export function userToolchainDirectory(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "planfirst/toolchains");
}

export async function openCheckouts(
  invocation: Invocation,
  wanted: SandboxSettings,
  planPath: string | null,
): Promise<Checkouts> {
  const { repository, terminal, scratch } = invocation;
  terminal.say(`Working from commit ${short(repository.head)} (${repository.branch ?? "detached head"}).`);
  const clone = await cloneHead(invocation);
  const uncommitted = (await uncommittedPaths(repository)).filter((path) => path !== planPath);
  if (uncommitted.length > 0) {
    const settingsFirst = uncommitted.toSorted((a, b) => Number(b === settingsPath) - Number(a === settingsPath));
    terminal.say(`Only the committed state is used. Uncommitted changes are left out: ${listed(settingsFirst, 3)}.`);
  }

  const settings = await readRepositorySettings(clone, repository.head);
  const sandbox = await chooseSandbox({
    ...wanted,
    toolchainDirectory: userToolchainDirectory(),
    directory: join(scratch, "workspaces"),
    secretPaths: [repository.root, repository.commonDir],
  });
  invocation.signal.throwIfAborted();
  const { commitStyle } = await customsOf({ clone, settings }, repository.head);
  return { clone, sandbox, settings: { ...settings, commitStyle } };
}

/** Commands can read a clone's objects, so they get a private one: without stashes, other branches or remotes. */
async function cloneHead({ repository, scratch, signal }: Invocation): Promise<Clone> {
  const { commonDir, head } = repository;
  const clone = await createClones(scratch).open({ repositoryId: 0, url: commonDir, signal });
  const isPartial = await isPartialClone(repository);
  const fetch = async (commit: Sha): Promise<void> => {
    // Commits that are made in this clone are nowhere else.
    if ((await tryGit(clone.gitDir, ["cat-file", "-e", `${checkedSha(commit)}^{commit}`])).exitCode === 0) return;
    if (isPartial) await git(clone.gitDir, ["fetch", "--quiet", "--depth=1", commonDir, commit], { signal });
    else await clone.fetch(commit);
  };
  await fetch(head);
  return { ...clone, url: await originOf(repository.root), fetch, ...(isPartial && { fetchHistory: async () => {} }) };
}

export type UserSettings = { model: ModelSettings; sandbox: SandboxSettings; limits: OperatorLimits };

/**
 * From the environment alone. A `.env` here is the project's: its key was not meant for this, and a cloned one could
 * send the user's key elsewhere or turn the sandbox off.
 */
export function readUserSettings(environment: Environment): UserSettings {
  const model = readModelSettings(environment);
  const sandbox = readSandboxSettings(environment, variableNames);
  const limits = readLimits(environment);
  if (model.kind === "valid" && sandbox.kind === "valid" && limits.kind === "valid") {
    return { model: model.settings, sandbox: sandbox.settings, limits: limits.settings };
  }
  const problems = itemised("Export these variables, then run the command again:", problemsOf(model, sandbox, limits));
  const unread = existsSync(".env") ? "\nThe .env in this folder is taken to be your project's, and is not read." : "";
  throw new Stop(WRONG_CALL, problems + unread);
}

/** A local server's stand-in key, such as "anything", is a word that files hold too, and hiding it would garble them. */
export function secretsAmong({ model, sandbox }: UserSettings): string[] {
  return [...secretsOfModels(model), ...Object.values(sandbox.setup.env)].filter(
    (value) => !/^[a-z_-]{1,15}$/i.test(value),
  );
}

/** Going on with defaults could drop a rule that the file was meant to set, so any problem stops the command. */
export async function readRepositorySettings(clone: Clone, commit: Sha): Promise<Settings> {
  const entry = await findEntry(clone.gitDir, commit, settingsPath);
  const { settings, problems } = parseSettings(entry?.mode.startsWith("100") ? await clone.readBlob(entry.id) : null);
  if (problems.length === 0) return settings;
  const lines = problems.map(({ line, message }) => `Line ${line}: ${message}`);
  throw new Stop(BLOCKED, itemised(`${settingsPath} has problems. Mend them, and commit it:`, lines));
}

/** A commit in the private clone alone, with this text as the plan file. */
export async function commitWithPlan(
  { clone, repository }: Session,
  path: string,
  text: string,
  onto: Sha = repository.head,
): Promise<Sha> {
  const applied = await clone.apply(await clone.patchFile(onto, path, text), onto);
  if (applied.kind === "applied") return applied.commit;
  throw new Stop(BLOCKED, `The plan cannot be kept as ${path}. Move it to another folder.`);
}
