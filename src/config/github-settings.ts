import { z } from "zod";
import { readPrivateKey } from "./private-key.ts";
import { type Environment, givenIn, problemsOf, type Read, readVariables, required, url, whole } from "./variables.ts";

export type GitHubSettings = {
  appId: number;
  privateKey: string;
  /** The file that the private key was read from, which the sandbox must not expose. */
  privateKeyPath: string | null;
  webhookSecret: string;
  apiUrl: string;
  webhookProxyUrl?: string;
};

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

export function readGitHubSettings(environment: Environment, readFile: (path: string) => string): Read<GitHubSettings> {
  const read = readVariables(githubVariables, environment);
  const key = readPrivateKey(givenIn(environment), readFile);
  if ("problem" in key) return { kind: "invalid", problems: [...problemsOf(read), key.problem] };
  if (read.kind === "invalid") return read;

  const env = read.settings;
  const settings = {
    appId: env.APP_ID,
    privateKey: key.pem,
    privateKeyPath: env.PRIVATE_KEY_PATH ?? null,
    webhookSecret: env.WEBHOOK_SECRET,
    apiUrl: env.GITHUB_API_URL.replace(/\/+$/, ""),
    webhookProxyUrl: env.WEBHOOK_PROXY_URL,
  };
  return { kind: "valid", settings };
}
