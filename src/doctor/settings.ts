import { closest } from "fastest-levenshtein";
import { agentVariables, secretsOfServers } from "../config/agent-settings.ts";
import { type GitHubSettings, readGitHubSettings } from "../config/github-settings.ts";
import { readModelSettings } from "../config/model-settings.ts";
import { readSandboxSettings } from "../config/sandbox-settings.ts";
import { limitVariables, readServerSettings, serverVariables, variableNames } from "../config/server-settings.ts";
import { type Environment, givenIn, problemsOf, type Read, readVariables } from "../config/variables.ts";
import { Secrets } from "../text/secrets.ts";
import { type DoctorFinding, failed, orOk, skipped, warning } from "./finding.ts";

const PREFIX = "PLANFIRST_";
export const CORRECT_SETTING = "Correct that in .env or the environment.";

export type SettingParts = ReturnType<typeof readSettingParts>;

/** Each part is read from its own variables alone, so that a fault in one hides no check that needs only another. */
export function readSettingParts(environment: Environment, readFile: (path: string) => string) {
  const given = givenIn(environment);
  // Signing in needs neither of the webhook's settings, so a fault in those must not prevent it.
  const credentials = readGitHubSettings({ ...given, WEBHOOK_SECRET: "unused", WEBHOOK_PROXY_URL: "" }, readFile);
  const minutes = limitVariables.shape.PLANFIRST_MAX_MINUTES;
  const owners = serverVariables.shape.PLANFIRST_OWNERS.safeParse(given.PLANFIRST_OWNERS).data;
  return {
    problems: problemsOf(readServerSettings(given, readFile)),
    /** Variables that look like settings, and that nothing reads. */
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
  return orOk([...problems.map(invalidVariable), ...unknownNames.map(unknownVariable)], "All are valid.");
}

function invalidVariable(problem: string): DoctorFinding {
  const [, unset, advice] = /^([A-Z_]+(?: or [A-Z_]+)? is not set\.) (.*)$/.exec(problem) ?? [];
  return unset ? failed(unset, `${advice} Or run \`planfirst setup\`.`) : failed(problem, CORRECT_SETTING);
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
  const secretNames = variableNames.filter((name) => /(_KEY|_SECRET|_TOKEN|DATABASE_URL|PROXY_URL)$/.test(name));
  const values = [...secretNames, ...setupNames(given)].map((name) => given[name] ?? "");
  const passwords = variableNames
    .map((name) => given[name] ?? "")
    .map((value) => (URL.canParse(value) ? new URL(value).password : ""));
  const key = credentials.kind === "valid" ? credentials.settings.privateKey : "";
  const servers = secretsOfServers(
    agentVariables.shape.PLANFIRST_MCP_SERVERS.safeParse(given.PLANFIRST_MCP_SERVERS).data,
  );
  return new Secrets([...values, ...passwords, ...servers, key]);
}

function setupNames(given: Environment): string[] {
  return given.PLANFIRST_SETUP_ENV?.split(/[\s,]+/) ?? [];
}
