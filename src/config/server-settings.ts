import { z } from "zod";
import { readPrivateKey } from "./private-key.ts";

export type ServerSettings = {
  github: { appId: number; privateKey: string; webhookSecret: string; apiUrl: string; webhookProxyUrl?: string };
  model: { apiKey: string; baseUrl?: string; model: string };
  host: string;
  port: number;
  dataDir: string;
  /** Null means SQLite, in `dataDir`. */
  databaseUrl: string | null;
  sandbox: {
    wanted: "auto" | "bubblewrap" | "container" | "none";
    limits: { memoryMb: number; processes: number };
    /** For setup commands alone: the private hosts that they may reach, and a private registry's variables. */
    setup: { hosts: string[]; env: Record<string, string> };
  };
  /** In lower case. Null means everyone who installs the App. */
  owners: string[] | null;
  sweepSeconds: number;
  writesPerMinute: number;
  limits: { tokens: number; minutes: number; jobs: number; runsPerRepository: number; tokensPerDay: number | null };
  logLevel: string;
  /** The file that the private key was read from, which the sandbox must not expose. */
  privateKeyPath: string | null;
};

export type Environment = Record<string, string | undefined>;

const required = (fix: string): z.ZodString => z.string({ error: `is not set. ${fix}` });

const whole = (what: string, most = Number.MAX_SAFE_INTEGER): z.ZodType<number, string> =>
  z
    .string()
    .refine((text) => /^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= most, `must be ${what}.`)
    .transform(Number);

const url = (example: string): z.ZodURL => z.url({ protocol: /^https?$/, error: `must be a URL, such as ${example}.` });

const oneOf = <const T extends string>(...values: [T, ...T[]]): z.ZodType<T> =>
  z.enum(values, { error: `must be one of ${values.join(", ")}.` });

const list = (item: RegExp, what: string): z.ZodType<string[], string> =>
  z
    .string()
    .transform((text) => text.split(/[\s,]+/).filter(Boolean))
    .refine(
      (items) => items.length > 0 && items.every((each) => item.test(each)),
      `must be a comma-separated list of ${what}.`,
    );

/** Messages continue after the variable's name, and never quote its value: a secret may be in the wrong place. */
export const environmentSchema = z.object({
  APP_ID: required("Copy the App ID from your GitHub App's settings page.").pipe(
    whole("a number: the App ID on your GitHub App's settings page, not its client id"),
  ),
  PRIVATE_KEY: z.string().optional(),
  PRIVATE_KEY_PATH: z.string().optional(),
  WEBHOOK_SECRET: required("Choose a long random secret, and enter the same one on your GitHub App's settings page."),
  GITHUB_API_URL: url("https://github.example.com/api/v3").default("https://api.github.com"),
  WEBHOOK_PROXY_URL: url("https://smee.io/your-channel").optional(),
  OPENAI_API_KEY: required("Give your model provider's key; for a local server that needs none, any text will do."),
  OPENAI_BASE_URL: url("http://localhost:11434/v1").optional(),
  PLANFIRST_MODEL: z.string().default("gpt-5.4"),
  PLANFIRST_MODEL_API: z.literal("chat", "must be chat: this version speaks Chat Completions only.").optional(),
  PORT: whole("a port number, from 1 to 65535", 65_535).default(3000),
  HOST: z.string().default("localhost"),
  PLANFIRST_DATA_DIR: z.string().default(".planfirst"),
  DATABASE_URL: z
    .string()
    .regex(/^postgres(ql)?:\/\//, "must be a PostgreSQL URL, such as postgres://planfirst@db.internal/planfirst.")
    .optional(),
  PLANFIRST_SANDBOX: oneOf("auto", "bubblewrap", "container", "none").default("auto"),
  PLANFIRST_WRITES_PER_MINUTE: whole("a whole number above 0").default(60),
  PLANFIRST_MAX_TOKENS: whole("a whole number of tokens, above 0").default(20_000_000),
  PLANFIRST_MAX_MINUTES: whole("a whole number of minutes, from 1 to 10080", 10_080).default(30),
  PLANFIRST_MAX_TOKENS_PER_DAY: whole("a whole number of tokens, above 0").optional(),
  PLANFIRST_MAX_RUNS: whole("a whole number above 0").default(50),
  PLANFIRST_MAX_MEMORY_MB: whole("a whole number of megabytes")
    .refine(
      (megabytes) => megabytes >= 1024,
      "must be at least 1024. With much less, Node 24 cannot start in the sandbox.",
    )
    .default(8192),
  PLANFIRST_MAX_PROCESSES: whole("a whole number above 0").default(2048),
  PLANFIRST_OWNERS: list(/^[\w-]+$/, "accounts, such as example-org").optional(),
  PLANFIRST_SETUP_HOSTS: list(
    /^(?:[\w.-]+|\[[\da-f:.]+\])(?::\d+)?$/i,
    "hosts, such as npm.internal or 10.0.0.7:4873",
  ).default([]),
  PLANFIRST_SETUP_ENV: list(/^[A-Za-z_][^=]*$/, "names of variables, such as NPM_CONFIG_REGISTRY").default([]),
  PLANFIRST_SWEEP_SECONDS: whole("a whole number of seconds, from 1 to 86400", 86_400).default(300),
  PLANFIRST_JOBS: whole("a whole number above 0").default(8),
  LOG_LEVEL: oneOf("trace", "debug", "info", "warn", "error", "fatal", "silent").default("info"),
});

/** The settings, or everything that is wrong with them, each with what to do. An empty variable counts as unset. */
export function readServerSettings(
  environment: Environment,
  readFile: (path: string) => string,
): { kind: "valid"; settings: ServerSettings } | { kind: "invalid"; problems: string[] } {
  const given = Object.fromEntries(Object.entries(environment).filter(([, value]) => value?.trim()));
  const parsed = environmentSchema.safeParse(given);
  const key = readPrivateKey(given, readFile);
  const problems = [
    ...(parsed.error?.issues.map(({ path, message }) => `${path.join(".")} ${message}`) ?? []),
    ...("problem" in key ? [key.problem] : []),
    ...(parsed.data?.PLANFIRST_SETUP_ENV ?? []).flatMap((name) => setupVariableProblem(name, given) ?? []),
  ];
  if (!parsed.success || "problem" in key || problems.length > 0) return { kind: "invalid", problems };

  const env = parsed.data;
  const settings: ServerSettings = {
    github: {
      appId: env.APP_ID,
      privateKey: key.pem,
      webhookSecret: env.WEBHOOK_SECRET,
      apiUrl: env.GITHUB_API_URL.replace(/\/+$/, ""),
      webhookProxyUrl: env.WEBHOOK_PROXY_URL,
    },
    model: { apiKey: env.OPENAI_API_KEY, baseUrl: env.OPENAI_BASE_URL, model: env.PLANFIRST_MODEL },
    host: env.HOST,
    port: env.PORT,
    dataDir: env.PLANFIRST_DATA_DIR,
    databaseUrl: env.DATABASE_URL ?? null,
    sandbox: {
      wanted: env.PLANFIRST_SANDBOX,
      limits: { memoryMb: env.PLANFIRST_MAX_MEMORY_MB, processes: env.PLANFIRST_MAX_PROCESSES },
      setup: {
        hosts: env.PLANFIRST_SETUP_HOSTS,
        env: Object.fromEntries(env.PLANFIRST_SETUP_ENV.map((name) => [name, given[name] ?? ""])),
      },
    },
    owners: env.PLANFIRST_OWNERS?.map((owner) => owner.toLowerCase()) ?? null,
    sweepSeconds: env.PLANFIRST_SWEEP_SECONDS,
    writesPerMinute: env.PLANFIRST_WRITES_PER_MINUTE,
    limits: {
      tokens: env.PLANFIRST_MAX_TOKENS,
      minutes: env.PLANFIRST_MAX_MINUTES,
      jobs: env.PLANFIRST_JOBS,
      runsPerRepository: env.PLANFIRST_MAX_RUNS,
      tokensPerDay: env.PLANFIRST_MAX_TOKENS_PER_DAY ?? null,
    },
    logLevel: env.LOG_LEVEL,
    privateKeyPath: env.PRIVATE_KEY_PATH ?? null,
  };
  return { kind: "valid", settings };
}

function setupVariableProblem(name: string, given: Environment): string | null {
  if (name in environmentSchema.shape) {
    return `PLANFIRST_SETUP_ENV names ${name}, which is the server's own. Take it out.`;
  }
  return name in given
    ? null
    : "PLANFIRST_SETUP_ENV names a variable that is not set. List names, not values, and set each.";
}
