import { z } from "zod";
import { Secrets } from "../text/secrets.ts";
import { type GitHubSettings, githubVariables, readGitHubSettings } from "./github-settings.ts";
import { type ModelSettings, modelVariables, readModelSettings, secretsOfModels } from "./model-settings.ts";
import { readSandboxSettings, type SandboxSettings, sandboxVariables } from "./sandbox-settings.ts";
import {
  amount,
  type Environment,
  list,
  oneOf,
  problemsOf,
  type Read,
  readVariables,
  url,
  whole,
} from "./variables.ts";

export type ServerSettings = AppSettings & { github: GitHubSettings };

/** The server's settings without the App's credentials, for when it is loaded into a Probot that already has them. */
export type AppSettings = z.infer<typeof processSettings> & {
  model: ModelSettings;
  sandbox: SandboxSettings;
  limits: OperatorLimits;
};

/** The accounts that the operator serves, in lower case. Null means everyone who installs the App. */
export type Owners = readonly string[] | null;

export const serverVariables = z.object({
  PORT: whole("a port number, from 1 to 65535", 65_535).default(3000),
  HOST: z.string().default("localhost"),
  PLANFIRST_PUBLIC_URL: url("https://planfirst.example.com")
    .regex(/^[^?#@()]*$/, "must be the server's address alone, without a password or a query.")
    .optional(),
  GITHUB_CLIENT_ID: z.string().trim().optional(),
  GITHUB_CLIENT_SECRET: z.string().trim().optional(),
  PLANFIRST_DATA_DIR: z.string().default(".planfirst"),
  DATABASE_URL: z
    .string()
    .regex(/^postgres(ql)?:\/\//, "must be a PostgreSQL URL, such as postgres://planfirst@db.internal/planfirst.")
    .optional(),
  PLANFIRST_WRITES_PER_MINUTE: whole("a whole number above 0").default(60),
  PLANFIRST_OWNERS: list(/^[\w-]+$/, "accounts, such as example-org").optional(),
  PLANFIRST_SWEEP_SECONDS: whole("a whole number of seconds, from 1 to 86400", 86_400).default(300),
  LOG_LEVEL: oneOf("trace", "debug", "info", "warn", "error", "fatal", "silent").default("info"),
});

const processSettings = serverVariables.transform((env) => ({
  host: env.HOST,
  port: env.PORT,
  /** Without a slash at the end. */
  publicUrl: env.PLANFIRST_PUBLIC_URL && new URL(env.PLANFIRST_PUBLIC_URL).href.replace(/\/+$/, ""),
  /** Null if people cannot sign in with GitHub. */
  oauth:
    env.GITHUB_CLIENT_ID && env.GITHUB_CLIENT_SECRET
      ? { clientId: env.GITHUB_CLIENT_ID, clientSecret: env.GITHUB_CLIENT_SECRET }
      : null,
  dataDir: env.PLANFIRST_DATA_DIR,
  /** Null means SQLite, in `dataDir`. */
  databaseUrl: env.DATABASE_URL ?? null,
  owners: env.PLANFIRST_OWNERS?.map((owner) => owner.toLowerCase()) ?? null,
  sweepSeconds: env.PLANFIRST_SWEEP_SECONDS,
  writesPerMinute: env.PLANFIRST_WRITES_PER_MINUTE,
  logLevel: env.LOG_LEVEL,
}));

export const limitVariables = z.object({
  PLANFIRST_MAX_TOKENS: whole("a whole number of tokens, above 0").default(20_000_000),
  PLANFIRST_MAX_DOLLARS: amount("a number of dollars above 0, such as 5 or 2.50").optional(),
  PLANFIRST_MAX_MINUTES: whole("a whole number of minutes, from 1 to 10080", 10_080).default(30),
  PLANFIRST_MAX_TOKENS_PER_DAY: whole("a whole number of tokens, above 0").optional(),
  PLANFIRST_MAX_RUNS: whole("a whole number above 0").default(50),
  PLANFIRST_JOBS: whole("a whole number above 0").default(8),
});

/** The limits that the operator sets. A repository can only lower `tokens`, `dollars` and `minutes`. */
export type OperatorLimits = z.infer<typeof operatorLimits>;
const operatorLimits = limitVariables.transform((env) => ({
  tokens: env.PLANFIRST_MAX_TOKENS,
  dollars: env.PLANFIRST_MAX_DOLLARS,
  minutes: env.PLANFIRST_MAX_MINUTES,
  jobs: env.PLANFIRST_JOBS,
  runsPerRepository: env.PLANFIRST_MAX_RUNS,
  tokensPerDay: env.PLANFIRST_MAX_TOKENS_PER_DAY ?? null,
}));

const variableGroups = [githubVariables, modelVariables, serverVariables, sandboxVariables, limitVariables];
export const variableNames = variableGroups.flatMap(({ shape }) => Object.keys(shape));

export function readServerSettings(environment: Environment, readFile: (path: string) => string): Read<ServerSettings> {
  const github = readGitHubSettings(environment, readFile);
  const app = readAppSettings(environment);
  if (github.kind !== "valid" || app.kind !== "valid") return { kind: "invalid", problems: problemsOf(github, app) };
  return { kind: "valid", settings: { ...app.settings, github: github.settings } };
}

export function readAppSettings(environment: Environment): Read<AppSettings> {
  const model = readModelSettings(environment);
  const server = readVariables(processSettings, environment);
  const sandbox = readSandboxSettings(environment, variableNames);
  const limits = readLimits(environment);
  if (model.kind !== "valid" || server.kind !== "valid" || sandbox.kind !== "valid" || limits.kind !== "valid") {
    return { kind: "invalid", problems: problemsOf(model, server, sandbox, limits) };
  }
  const parts = { model: model.settings, sandbox: sandbox.settings, limits: limits.settings };
  return { kind: "valid", settings: { ...server.settings, ...parts } };
}

export function readLimits(environment: Environment): Read<OperatorLimits> {
  return readVariables(operatorLimits, environment);
}

export function secretsIn(settings: AppSettings & { github: { privateKey: string; webhookSecret: string } }): Secrets {
  const { github, model, databaseUrl, sandbox, oauth } = settings;
  const own = [github.privateKey, github.webhookSecret, databaseUrl ?? "", oauth?.clientSecret ?? ""];
  return new Secrets([...own, ...secretsOfModels(model), ...Object.values(sandbox.setup.env)]);
}

export function isServed(owners: Owners, owner: string): boolean {
  return owners === null || owners.includes(owner.toLowerCase());
}
