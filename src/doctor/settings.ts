import { closest } from "fastest-levenshtein";
import { type AppManifest, type GitHubSettings, readGitHubSettings } from "../config/github-settings.ts";
import { type ModelSettings, readModelSettings } from "../config/model-settings.ts";
import { readSandboxSettings, type SandboxSettings } from "../config/sandbox-settings.ts";
import {
  limitVariables,
  type Owners,
  readServerSettings,
  serverVariables,
  variableNames,
} from "../config/server-settings.ts";
import { type Environment, givenIn, problemsOf, type Read, readVariables } from "../config/variables.ts";
import { Secrets } from "../text/secrets.ts";
import { type DoctorFinding, failed, orOk, skipped, warning } from "./check.ts";

const PREFIX = "PLANFIRST_";

/** Each part is read from its own variables alone, so that a fault in one hides no check that needs only another. */
export type SettingParts = {
  problems: string[];
  /** Variables that look like settings, and that nothing reads. */
  unknownNames: string[];
  store: Read<{ PLANFIRST_DATA_DIR: string; DATABASE_URL?: string }>;
  sandbox: Read<SandboxSettings>;
  model: Read<ModelSettings>;
  credentials: Read<GitHubSettings>;
  owners: Owners;
  webhookProxyUrl: string | null;
  privateKeyPath: string | null;
  minutes: number;
  secrets: Secrets;
};

/** What every check is given. */
export type Examination = {
  settings: SettingParts;
  /** The package's `app.yml`. */
  manifest: AppManifest;
  envFile: string;
  /** A directory for workspaces and clones, which is removed at the end. */
  scratch(): Promise<string>;
  timeoutMs: number;
  signal: AbortSignal;
};

export function readSettingParts(environment: Environment, readFile: (path: string) => string): SettingParts {
  const given = givenIn(environment);
  // Signing in needs neither of the webhook's settings, so a fault in those must not prevent it.
  const credentials = readGitHubSettings({ ...given, WEBHOOK_SECRET: "unused", WEBHOOK_PROXY_URL: "" }, readFile);
  const minutes = limitVariables.shape.PLANFIRST_MAX_MINUTES;
  const owners = serverVariables.shape.PLANFIRST_OWNERS.safeParse(given.PLANFIRST_OWNERS).data;
  return {
    problems: problemsOf(readServerSettings(given, readFile)),
    unknownNames: Object.keys(given).filter(
      (name) => name.startsWith(PREFIX) && !variableNames.includes(name) && !setupNames(given).includes(name),
    ),
    store: readVariables(serverVariables.pick({ PLANFIRST_DATA_DIR: true, DATABASE_URL: true }), given),
    sandbox: readSandboxSettings(given, variableNames),
    model: readModelSettings(given),
    credentials,
    owners: owners?.map((owner) => owner.toLowerCase()) ?? null,
    webhookProxyUrl: given.WEBHOOK_PROXY_URL ?? null,
    privateKeyPath: given.PRIVATE_KEY_PATH ?? null,
    minutes: minutes.safeParse(given.PLANFIRST_MAX_MINUTES).data ?? minutes.parse(undefined),
    secrets: secretsAmong(given, credentials),
  };
}

export function judgeSettings({ problems, unknownNames }: SettingParts): DoctorFinding[] {
  const findings = problems.map((problem) => {
    const [, unset, advice] = /^([A-Z_]+(?: or [A-Z_]+)? is not set\.) (.*)$/.exec(problem) ?? [];
    return unset
      ? failed(unset, `${advice} Or run \`planfirst setup\`.`)
      : failed(problem, "Correct that in .env or the environment.");
  });
  return orOk([...findings, ...unknownNames.map(unknownVariable)], "All are valid.");
}

function unknownVariable(name: string): DoctorFinding {
  const bare = name.slice(PREFIX.length);
  const nearest = variableNames.includes(bare) ? bare : closest(name, variableNames);
  return warning(`${name} is not a setting, and has no effect.`, `Rename or unset it. The nearest name is ${nearest}.`);
}

/** Every problem begins with its variable's name. */
export function skippedFor(problems: string[]): DoctorFinding {
  const names = new Set(problems.map((problem) => problem.split(" ")[0]));
  return skipped(`This needs a valid ${[...names].join(" and ")}.`);
}

/** From the variables as they were given, since a value that is invalid can still be a secret. */
function secretsAmong(given: Environment, credentials: Read<GitHubSettings>): Secrets {
  const names = [
    ...variableNames.filter((name) => /(_KEY|_SECRET|_TOKEN|DATABASE_URL|PROXY_URL)$/.test(name)),
    ...setupNames(given),
  ];
  const passwords = variableNames
    .map((name) => given[name] ?? "")
    .map((value) => (URL.canParse(value) ? new URL(value).password : ""));
  const key = credentials.kind === "valid" ? credentials.settings.privateKey : "";
  return new Secrets([...names.map((name) => given[name] ?? ""), ...passwords, key]);
}

function setupNames(given: Environment): string[] {
  return given.PLANFIRST_SETUP_ENV?.split(/[\s,]+/) ?? [];
}
