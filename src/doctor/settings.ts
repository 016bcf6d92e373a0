import { closest } from "fastest-levenshtein";
import { type AppManifest, githubVariables, readPrivateKey } from "../config/github-settings.ts";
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
import type { AppCredentials } from "../github/client.ts";
import { Secrets } from "../text/secrets.ts";
import { type Diagnosis, failed, orOk, skipped, warning } from "./check.ts";

const PREFIX = "PLANFIRST_";

/** Each part is read from its own variables alone, so that a fault in one hides no check that needs only another. */
export type SettingParts = {
  problems: string[];
  /** Variables that look like settings, and that nothing reads. */
  unknownNames: string[];
  store: Read<{ PLANFIRST_DATA_DIR: string; DATABASE_URL?: string }>;
  sandbox: Read<SandboxSettings>;
  model: Read<ModelSettings>;
  credentials: Read<AppLogin>;
  owners: Owners;
  webhookProxyUrl: string | null;
  privateKeyPath: string | null;
  minutes: number;
  secrets: Secrets;
};

type AppLogin = AppCredentials & { apiUrl: string };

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
  const credentials = readCredentials(given, readFile);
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

export function judgeSettings({ problems, unknownNames }: SettingParts): Diagnosis[] {
  const findings = problems.map((problem) => {
    const [, unset, advice] = /^([A-Z_]+(?: or [A-Z_]+)? is not set\.) (.*)$/.exec(problem) ?? [];
    return unset
      ? failed(unset, `${advice} Or run \`planfirst setup\`.`)
      : failed(problem, "Correct that in .env or the environment.");
  });
  return orOk([...findings, ...unknownNames.map(unknownVariable)], "All are valid.");
}

function unknownVariable(name: string): Diagnosis {
  const bare = name.slice(PREFIX.length);
  const nearest = variableNames.includes(bare) ? bare : closest(name, variableNames);
  return warning(`${name} is not a setting, and has no effect.`, `Rename or unset it. The nearest name is ${nearest}.`);
}

/** Every problem begins with its variable's name. */
export function skippedFor(problems: string[]): Diagnosis {
  const names = new Set(problems.map((problem) => problem.split(" ")[0]));
  return skipped(`This needs a valid ${[...names].join(" and ")}.`);
}

function readCredentials(given: Environment, readFile: (path: string) => string): Read<AppLogin> {
  const read = readVariables(githubVariables.pick({ APP_ID: true, GITHUB_API_URL: true }), given);
  const key = readPrivateKey(given, readFile);
  if ("problem" in key) return { kind: "invalid", problems: [...problemsOf(read), key.problem] };
  if (read.kind === "invalid") return read;
  const { APP_ID: appId, GITHUB_API_URL: apiUrl } = read.settings;
  return { kind: "valid", settings: { appId, privateKey: key.pem, apiUrl: apiUrl.replace(/\/+$/, "") } };
}

/** From the variables as they were given, since a value that is invalid can still be a secret. */
function secretsAmong(given: Environment, credentials: Read<AppLogin>): Secrets {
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
