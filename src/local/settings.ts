import { existsSync } from "node:fs";
import { type ModelSettings, readModelSettings } from "../config/model-settings.ts";
import { parseSettings } from "../config/repository-settings.ts";
import { readSandboxSettings, type SandboxSettings } from "../config/sandbox-settings.ts";
import { type OperatorLimits, readLimits, variableNames } from "../config/server-settings.ts";
import { type Settings, settingsPath } from "../config/settings.ts";
import { type Environment, problemsOf } from "../config/variables.ts";
import type { Clone } from "../git/clones.ts";
import { findEntry } from "../git/commit-files.ts";
import type { Sha } from "../git/objects.ts";
import { BLOCKED, Stop, WRONG_CALL } from "./stop.ts";
import { itemised } from "./terminal.ts";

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
  return [model.apiKey, ...Object.values(sandbox.setup.env)].filter((value) => !/^[a-z_-]{1,15}$/i.test(value));
}

/** Going on with defaults could drop a rule that the file was meant to set, so any problem stops the command. */
export async function readRepositorySettings(clone: Clone, commit: Sha): Promise<Settings> {
  const entry = await findEntry(clone.gitDir, commit, settingsPath);
  const { settings, problems } = parseSettings(entry?.mode.startsWith("100") ? await clone.readBlob(entry.id) : null);
  if (problems.length === 0) return settings;
  const lines = problems.map(({ line, message }) => `Line ${line}: ${message}`);
  throw new Stop(BLOCKED, itemised(`${settingsPath} has problems. Mend them, and commit it:`, lines));
}
