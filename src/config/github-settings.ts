import { createPrivateKey } from "node:crypto";
import { parse } from "yaml";
import { z } from "zod";
import { type Environment, givenIn, problemsOf, type Read, readVariables, required, url, whole } from "./variables.ts";

export const githubVariables = z.object({
  APP_ID: required("Copy the App ID from your GitHub App's settings page.").pipe(
    whole("a number: the App ID on your GitHub App's settings page, not its client id"),
  ),
  PRIVATE_KEY: z.string().optional(),
  PRIVATE_KEY_PATH: z.string().optional(),
  WEBHOOK_SECRET: required("Choose a long random secret, and enter the same one on your GitHub App's settings page."),
  GITHUB_API_URL: url("https://github.example.com/api/v3").default("https://api.github.com"),
  WEBHOOK_PROXY_URL: url("https://smee.io/your-channel").optional(),
});

export type GitHubSettings = z.infer<typeof githubSettings> & { privateKey: string };
const githubSettings = githubVariables.transform((env) => ({
  appId: env.APP_ID,
  /** The file that the private key was read from, which the sandbox must not expose. */
  privateKeyPath: env.PRIVATE_KEY_PATH ?? null,
  webhookSecret: env.WEBHOOK_SECRET,
  apiUrl: env.GITHUB_API_URL.replace(/\/+$/, ""),
  webhookProxyUrl: env.WEBHOOK_PROXY_URL,
}));

export function readGitHubSettings(environment: Environment, readFile: (path: string) => string): Read<GitHubSettings> {
  const read = readVariables(githubSettings, environment);
  const key = readPrivateKey(givenIn(environment), readFile);
  if ("problem" in key) return { kind: "invalid", problems: [...problemsOf(read), key.problem] };
  return read.kind === "invalid" ? read : { kind: "valid", settings: { ...read.settings, privateKey: key.pem } };
}

/** The App's key as PKCS#8, from either setting. */
export function readPrivateKey(
  { PRIVATE_KEY: inline, PRIVATE_KEY_PATH: path }: Environment,
  readFile: (path: string) => string,
): { pem: string } | { problem: string } {
  const fix = "Generate a private key on your GitHub App's settings page";
  if (inline) {
    return asPem(inline) ?? { problem: `PRIVATE_KEY is not an RSA private key. ${fix}, and give the whole .pem file.` };
  }
  if (!path) return { problem: `PRIVATE_KEY or PRIVATE_KEY_PATH is not set. ${fix}, and give its text or its path.` };
  try {
    const problem = `PRIVATE_KEY_PATH names a file that is not an RSA private key. ${fix}.`;
    return asPem(readFile(path)) ?? { problem };
  } catch (error) {
    const cause = z.object({ code: z.string() }).safeParse(error).data?.code ?? "unknown cause";
    const problem = `PRIVATE_KEY_PATH names a file that cannot be read (${cause}). Check the path and its permissions.`;
    return { problem };
  }
}

/** Hosts that cannot hold a line break in a variable are given the key with `\n`, with spaces, or in base64. */
function asPem(text: string): { pem: string } | null {
  const armoured = text.includes("-----") ? text : Buffer.from(text, "base64").toString();
  const [, label, body] = /-----BEGIN ([A-Z ]+)-----(.*?)-----END/s.exec(armoured) ?? [];
  if (!label || !body) return null;
  const base64 = body.replace(/\\[nr]|\s/g, "");
  try {
    const key = createPrivateKey(`-----BEGIN ${label}-----\n${base64}\n-----END ${label}-----\n`);
    return key.asymmetricKeyType === "rsa" ? { pem: key.export({ type: "pkcs8", format: "pem" }).toString() } : null;
  } catch {
    return null;
  }
}

/** Loose, because registering the App passes every other key on to GitHub. */
export type AppManifest = z.infer<typeof manifestSchema>;
const manifestSchema = z.looseObject({
  name: z.string(),
  default_permissions: z.record(z.string(), z.enum(["read", "write", "admin"])),
  default_events: z.array(z.string()),
});

/** Parses `app.yml`. It ships with the package, so a fault in it is thrown. */
export function parseAppManifest(text: string): AppManifest {
  return manifestSchema.parse(parse(text));
}
