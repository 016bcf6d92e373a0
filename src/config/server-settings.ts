import { createPrivateKey } from "node:crypto";
import { z } from "zod";

export type ServerSettings = {
  github: { appId: number; privateKey: string; webhookSecret: string; apiUrl: string; webhookProxyUrl?: string };
  model: { apiKey: string; baseUrl?: string; model: string };
  host: string;
  port: number;
  dataDir: string;
  sandbox: "auto" | "bubblewrap" | "container" | "none";
  writesPerMinute: number;
  limits: { tokens: number; minutes: number; jobs: number };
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
  DATABASE_URL: z.never("is set, but this version stores its data in SQLite only. Unset it.").optional(),
  PLANFIRST_SANDBOX: oneOf("auto", "bubblewrap", "container", "none").default("auto"),
  PLANFIRST_WRITES_PER_MINUTE: whole("a whole number above 0").default(60),
  PLANFIRST_MAX_TOKENS: whole("a whole number of tokens, above 0").default(20_000_000),
  PLANFIRST_MAX_MINUTES: whole("a whole number of minutes, from 1 to 10080", 10_080).default(30),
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
  if (!parsed.success || "problem" in key) {
    const problems = parsed.error?.issues.map(({ path, message }) => `${path.join(".")} ${message}`) ?? [];
    return { kind: "invalid", problems: "problem" in key ? [...problems, key.problem] : problems };
  }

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
    sandbox: env.PLANFIRST_SANDBOX,
    writesPerMinute: env.PLANFIRST_WRITES_PER_MINUTE,
    limits: { tokens: env.PLANFIRST_MAX_TOKENS, minutes: env.PLANFIRST_MAX_MINUTES, jobs: env.PLANFIRST_JOBS },
    logLevel: env.LOG_LEVEL,
    privateKeyPath: env.PRIVATE_KEY_PATH ?? null,
  };
  return { kind: "valid", settings };
}

function readPrivateKey(
  { PRIVATE_KEY: inline, PRIVATE_KEY_PATH: path }: Environment,
  readFile: (path: string) => string,
): { pem: string } | { problem: string } {
  const fix = "Generate a private key on your GitHub App's settings page";
  if (inline)
    return asPem(inline) ?? { problem: `PRIVATE_KEY is not an RSA private key. ${fix}, and give the whole .pem file.` };
  if (!path) return { problem: `PRIVATE_KEY or PRIVATE_KEY_PATH is not set. ${fix}, and give its text or its path.` };
  try {
    return (
      asPem(readFile(path)) ?? { problem: `PRIVATE_KEY_PATH names a file that is not an RSA private key. ${fix}.` }
    );
  } catch (error) {
    const cause = z.object({ code: z.string() }).safeParse(error).data?.code ?? "unknown cause";
    return {
      problem: `PRIVATE_KEY_PATH names a file that cannot be read (${cause}). Check the path and its permissions.`,
    };
  }
}

/** Hosts that cannot hold a line break in a variable are given the key with `\n`, with spaces, or in base64. */
function asPem(text: string): { pem: string } | null {
  const armoured = text.includes("-----") ? text : Buffer.from(text, "base64").toString();
  const [, label, body] = /-----BEGIN ([A-Z ]+)-----(.*?)-----END/s.exec(armoured) ?? [];
  if (!label || !body) return null;
  try {
    const key = createPrivateKey(
      `-----BEGIN ${label}-----\n${body.replace(/\\[nr]|\s/g, "")}\n-----END ${label}-----\n`,
    );
    return key.asymmetricKeyType === "rsa" ? { pem: key.export({ type: "pkcs8", format: "pem" }).toString() } : null;
  } catch {
    return null;
  }
}
