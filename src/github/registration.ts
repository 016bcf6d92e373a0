import { ProbotOctokit } from "probot";
import { z } from "zod";
import type { GitHubSettings } from "../config/github-settings.ts";
import { withoutProbotsPacing } from "./connect.ts";
import { refusalOf, statusOf } from "./errors.ts";

export type NewApp = { id: number; owner: string; privateKey: string; webhookSecret: string | null };

export type Conversion =
  | { kind: "converted"; app: NewApp }
  /** The code was used, or is more than an hour old. */
  | { kind: "refused" }
  | { kind: "unanswered"; cause: string };

export type AppLookup = { kind: "found"; page: string } | { kind: "refused" } | { kind: "unanswered" };

const REQUEST_TIMEOUT_MS = 30_000;

const conversionSchema = z.object({
  id: z.int(),
  owner: z.object({ login: z.string() }),
  pem: z.string(),
  webhook_secret: z.string().nullable(),
});

const appSchema = z.object({ html_url: z.url({ protocol: /^https?$/ }) });

/** The last step of GitHub's manifest flow. It needs no credentials, and GitHub answers it once. */
export async function convertManifest(apiUrl: string, code: string): Promise<Conversion> {
  try {
    const { data } = await client(apiUrl).rest.apps.createFromManifest({ code });
    const { id, owner, pem, webhook_secret } = conversionSchema.parse(data);
    return { kind: "converted", app: { id, owner: owner.login, privateKey: pem, webhookSecret: webhook_secret } };
  } catch (error) {
    if (refusalOf(error)) return { kind: "refused" };
    return { kind: "unanswered", cause: error instanceof Error ? error.message : String(error) };
  }
}

/** The App's public page, from which it is installed. */
export async function lookUpApp({ apiUrl, appId, privateKey }: GitHubSettings): Promise<AppLookup> {
  try {
    const { data } = await client(apiUrl, { appId, privateKey }).rest.apps.getAuthenticated();
    return { kind: "found", page: appSchema.parse(data).html_url };
  } catch (error) {
    return { kind: statusOf(error) === 401 || statusOf(error) === 404 ? "refused" : "unanswered" };
  }
}

function client(baseUrl: string, auth?: { appId: number; privateKey: string }): InstanceType<typeof ProbotOctokit> {
  const request = { signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) };
  return new ProbotOctokit({ baseUrl, auth, request, ...withoutProbotsPacing });
}
