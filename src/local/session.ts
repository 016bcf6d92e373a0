import { join } from "node:path";
import type { OperatorLimits } from "../config/server-settings.ts";
import { type Settings, settingsPath } from "../config/settings.ts";
import { type Clone, createClones } from "../git/clones.ts";
import { git } from "../git/run-git.ts";
import { createModels } from "../model/create-models.ts";
import type { Models } from "../model/model.ts";
import type { Usage } from "../run/usage.ts";
import { chooseSandbox } from "../sandbox/choose-sandbox.ts";
import type { SandboxChoice } from "../sandbox/sandbox.ts";
import type { Secrets } from "../text/secrets.ts";
import { listed, short } from "../text/wording.ts";
import { isPartialClone, type Repository, uncommittedPaths } from "./repository.ts";
import { readRepositorySettings, readUserSettings, secretsAmong } from "./settings.ts";
import type { Terminal } from "./terminal.ts";

/** What a command has from its first moment. `signal` fires on Ctrl-C; `scratch` is removed at the end. */
export type Invocation = {
  repository: Repository;
  terminal: Terminal;
  secrets: Secrets;
  signal: AbortSignal;
  scratch: string;
  /** All that was spent so far. Jobs add to it. */
  usage: Usage;
};

/** What stands in for the server. Nothing of it outlasts the command. */
export type Session = Invocation & {
  clone: Clone;
  sandbox: SandboxChoice;
  models: Models;
  limits: OperatorLimits;
  settings: Settings;
  patches: Map<string, Buffer>;
};

/** `planPath` is read from the work tree, so it is no news that it is not committed. */
export async function openSession(invocation: Invocation, planPath: string | null): Promise<Session> {
  const { repository, terminal, secrets, scratch } = invocation;
  const user = readUserSettings(process.env);
  for (const secret of secretsAmong(user)) secrets.add(secret);
  const models = createModels(user.model, terminal.say);

  terminal.say(`Working from commit ${short(repository.head)} (${repository.branch ?? "detached head"}).`);
  const clone = await cloneHead(invocation);
  const uncommitted = (await uncommittedPaths(repository)).filter((path) => path !== planPath);
  if (uncommitted.length > 0) {
    const settingsFirst = uncommitted.toSorted((a, b) => Number(b === settingsPath) - Number(a === settingsPath));
    terminal.say(`Only the committed state is used. Uncommitted changes are left out: ${listed(settingsFirst, 3)}.`);
  }

  const settings = await readRepositorySettings(clone, repository.head);
  const sandbox = await chooseSandbox({
    ...user.sandbox,
    directory: join(scratch, "workspaces"),
    secretPaths: [repository.root, repository.commonDir],
  });
  invocation.signal.throwIfAborted();
  return { ...invocation, clone, sandbox, models, limits: user.limits, settings, patches: new Map() };
}

/** Commands can read a clone's objects, so they get a private one: without stashes, other branches or remotes. */
async function cloneHead({ repository, scratch }: Invocation): Promise<Clone> {
  const { commonDir, head } = repository;
  const clone = await createClones(scratch).open({ repositoryId: 0, url: commonDir, token: async () => "" });
  if (await isPartialClone(repository)) await git(clone.gitDir, ["fetch", "--quiet", "--depth=1", commonDir, head]);
  else await clone.fetch(head);
  // Every later commit is made in this clone.
  return { ...clone, fetch: async () => {} };
}
