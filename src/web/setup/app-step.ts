import { randomBytes } from "node:crypto";
import { z } from "zod";
import { type AppManifest, type GitHubSettings, readGitHubSettings } from "../../config/github-settings.ts";
import type { Environment } from "../../config/variables.ts";
import { type AppCredentials, type Octokit, plainOctokit } from "../../github/client.ts";
import { refusalOf, rejectsApp } from "../../github/errors.ts";
import { openChannel } from "../smee.ts";
import { type AppForm, appsPageOf, problemOf, suggestedForm, webhookUrlAt, webOriginOf } from "./app-form.ts";
import { type EnvFile, hasCredentials, readText } from "./env-file.ts";

export type AppStepParts = { file: EnvFile; template: AppManifest; apiUrl: string };

type AppProgress =
  | { kind: "none" }
  /** GitHub has created it, and its credentials could not be fetched or saved yet. */
  | { kind: "unsaved" }
  | { kind: "faulty"; problems: string[] }
  | { kind: "ready"; id: number };

/** What the browser must post to GitHub, at `action`. */
export type Handover = {
  action: string;
  manifest: AppManifest & { public: boolean; hook_attributes: { url: string } };
  organisation: string;
};

const NAME_LIMIT = 34;
const ANSWER_WITHIN_MS = 30_000;

const newAppSchema = z.object({
  id: z.int(),
  owner: z.object({ login: z.string() }),
  pem: z.string(),
  webhook_secret: z.string().nullable(),
});

const appPageSchema = z.object({ html_url: z.url({ protocol: /^https?$/ }) });

type NewApp = z.infer<typeof newAppSchema>;

type Registration = { form: AppForm; channel: string | undefined };

const sampleApp: NewApp = { id: 0, owner: { login: "owner" }, pem: "some\nlines", webhook_secret: "secret" };

/** Registers the App through GitHub's manifest flow. */
export function createAppStep({ file, template, apiUrl }: AppStepParts) {
  /** By the `state` that GitHub hands back. */
  const registrations = new Map<string, Registration>();
  /** An App that exists on GitHub, and whose credentials are not in `.env` yet. */
  let pending: (Registration & { code: string; app?: NewApp }) | null = null;
  /** Kept so that a mistake does not cost the rest of the form. */
  let entered: AppForm | undefined;

  function progress(): AppProgress {
    if (pending) return { kind: "unsaved" };
    const variables = file.variables();
    if (!hasCredentials(variables)) return { kind: "none" };
    const read = readGitHubSettings(variables, readText);
    return read.kind === "valid" ? { kind: "ready", id: read.settings.appId } : { ...read, kind: "faulty" };
  }

  function currentForm(origin: string): AppForm {
    const channel = file.variables().WEBHOOK_PROXY_URL;
    return entered ?? suggestedForm(origin, apiUrl, channel, template.public === true);
  }

  /** GitHub shows a private key once, so whatever could keep it from being saved is looked for here. */
  async function begin(form: AppForm, redirectUrl: string): Promise<Handover | { problem: string }> {
    entered = { ...form, replace: false };
    const problem = problemOf(form, apiUrl);
    if (problem) return { problem };
    if (!form.replace && hasCredentials(file.variables())) {
      return { problem: "An App is set up already. To register another, confirm that it takes this one's place." };
    }
    const channel = form.delivery === "smee" ? await openChannel(form.channel) : undefined;
    if (channel && "problem" in channel) return channel;
    const begun = { form, channel: channel?.url };
    const unwritable = file.checkWritable(variablesOf(sampleApp, begun));
    if (unwritable) return { problem: unwritable };

    const { organisation, isPublic } = form;
    const manifest = {
      url: `${webOriginOf(apiUrl)}/${organisation}`,
      ...template,
      // An App's name must be unique on all of GitHub.
      name: `${template.name}-${organisation || randomBytes(3).toString("hex")}`.slice(0, NAME_LIMIT),
      public: isPublic,
      hook_attributes: { url: channel?.url ?? webhookUrlAt(form.address) },
      redirect_url: redirectUrl,
    };
    const state = randomBytes(24).toString("base64url");
    registrations.set(state, begun);
    return { action: `${appsPageOf(apiUrl, organisation)}/new?state=${state}`, manifest, organisation };
  }

  /** Takes the code of GitHub's redirect, if `state` is known. All other registrations end, so no second App follows. */
  function acceptCode(state: string, code: string): boolean {
    const begun = registrations.get(state);
    if (!begun || !code) return false;
    registrations.clear();
    pending = { ...begun, code };
    return true;
  }

  /** Trades the code for the credentials, and saves them. After a problem, which it returns, it can be called again. */
  async function saveCredentials(): Promise<string | null> {
    const unsaved = pending;
    if (!unsaved) return null;
    try {
      const { apps } = octokitFor(apiUrl).rest;
      // GitHub answers this once, and only within an hour.
      unsaved.app ??= newAppSchema.parse((await apps.createFromManifest({ code: unsaved.code })).data);
    } catch (error) {
      if (!refusalOf(error)) {
        const cause = (error as Error).message;
        return `The App exists, but GitHub did not give its credentials: ${cause}. Try again within an hour.`;
      }
      pending = null;
      const page = appsPageOf(apiUrl, unsaved.form.organisation);
      return `GitHub no longer accepts its code for the new App. Delete that App at ${page}, and register another.`;
    }
    const problem = file.save(variablesOf(unsaved.app, unsaved), "keep");
    if (problem) return `${problem} The App's credentials are only in memory: leave planfirst running, and try again.`;
    pending = null;
    return null;
  }

  /** Null if GitHub refuses these credentials. If it does not answer, the list of the user's Apps will do. */
  async function installUrl(github: GitHubSettings): Promise<string | null> {
    try {
      const { appId, privateKey } = github;
      const { data } = await octokitFor(github.apiUrl, { appId, privateKey }).rest.apps.getAuthenticated();
      return `${appPageSchema.parse(data).html_url}/installations/new`;
    } catch (error) {
      return rejectsApp(error) ? null : appsPageOf(apiUrl, "");
    }
  }

  function variablesOf(app: NewApp, { form, channel }: Registration): Environment {
    const { GITHUB_API_URL, PLANFIRST_OWNERS } = file.variables();
    return {
      APP_ID: String(app.id),
      PRIVATE_KEY: app.pem,
      PRIVATE_KEY_PATH: undefined,
      WEBHOOK_SECRET: app.webhook_secret ?? undefined,
      WEBHOOK_PROXY_URL: channel,
      // The credentials are worthless on another GitHub, so its address is kept even if it came from the shell.
      GITHUB_API_URL,
      // Otherwise any stranger could install a public App, and spend the model's key.
      ...(form.isPublic && { PLANFIRST_OWNERS: PLANFIRST_OWNERS ?? app.owner.login }),
    };
  }

  return { progress, currentForm, begin, acceptCode, saveCredentials, installUrl };
}

function octokitFor(apiUrl: string, credentials?: AppCredentials): Octokit {
  return plainOctokit(apiUrl, credentials, AbortSignal.timeout(ANSWER_WITHIN_MS));
}
