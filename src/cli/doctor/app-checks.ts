import type { AppManifest } from "../../config/github-settings.ts";
import { judgeEvents, judgeInstallations, judgePermissions } from "../../doctor/app.ts";
import { type Finding, ok, skipped } from "../../doctor/finding.ts";
import { judgeGitHubFault } from "../../doctor/github-fault.ts";
import { skippedFor } from "../../doctor/settings.ts";
import { judgeDeliveries, judgeWebhook } from "../../doctor/webhook.ts";
import type { Octokit } from "../../github/connect.ts";
import {
  type App,
  impatientOctokit,
  readApp,
  readAttempts,
  readInstallations,
  readWebhook,
} from "../../github/inspect-app.ts";
import { readAppManifest } from "../app-manifest.ts";
import { attempt, type Checks, check, type Examination, type Outcome } from "./examination.ts";

export type SignedIn = { app: App; manifest: AppManifest; apiUrl: string; asApp(signal: AbortSignal): Octokit };

export const githubFault = (error: unknown): Finding => judgeGitHubFault(error, Date.now());

export const notSignedIn = skipped("This needs credentials that GitHub accepts.");

export async function signIn(examination: Examination): Promise<Outcome<SignedIn>> {
  const { credentials } = examination.settings;
  if (credentials.kind === "invalid") return { findings: [skippedFor(credentials.problems)] };
  const { apiUrl, ...auth } = credentials.settings;
  const asApp = (signal: AbortSignal): Octokit => impatientOctokit(apiUrl, auth, signal);
  const manifest = readAppManifest();
  return attempt(
    examination,
    async (signal) => {
      const app = await readApp(asApp(signal));
      return { findings: [ok(`GitHub knows the App as ${app.slug}.`)], value: { app, manifest, apiUrl, asApp } };
    },
    githubFault,
  );
}

export function appChecks(examination: Examination, signingIn: Promise<Outcome<SignedIn>>): Checks {
  const { owners, webhookProxyUrl } = examination.settings;
  async function asTheApp(look: (signedIn: SignedIn, octokit: Octokit) => Promise<Finding[]>): Promise<Finding[]> {
    const { value } = await signingIn;
    return value ? check(examination, (signal) => look(value, value.asApp(signal)), githubFault) : [notSignedIn];
  }
  return {
    credentials: signingIn.then(({ findings }) => findings),
    permissions: asTheApp(async ({ app, manifest }) => judgePermissions(app, manifest)),
    events: asTheApp(async ({ app, manifest }) => judgeEvents(app, manifest)),
    installations: asTheApp(async ({ app, manifest }, octokit) =>
      judgeInstallations(app, manifest, await readInstallations(octokit), owners),
    ),
    webhook: asTheApp(async ({ app }, octokit) => judgeWebhook(app, await readWebhook(octokit), webhookProxyUrl)),
    deliveries: asTheApp(async (_, octokit) => judgeDeliveries(await readAttempts(octokit), Date.now())),
  };
}
