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
export class AppStep {
  readonly #file: EnvFile;
  readonly #template: AppManifest;
  readonly #apiUrl: string;
  /** By the `state` that GitHub hands back. */
  readonly #begun = new Map<string, Registration>();
  /** An App that exists on GitHub, and whose credentials are not in `.env` yet. */
  #unsaved: (Registration & { code: string; app?: NewApp }) | null = null;
  /** Kept so that a mistake does not cost the rest of the form. */
  #entered: AppForm | undefined;

  constructor({ file, template, apiUrl }: AppStepParts) {
    this.#file = file;
    this.#template = template;
    this.#apiUrl = apiUrl;
  }

  progress(): AppProgress {
    if (this.#unsaved) return { kind: "unsaved" };
    const variables = this.#file.variables();
    if (!hasCredentials(variables)) return { kind: "none" };
    const read = readGitHubSettings(variables, readText);
    return read.kind === "valid" ? { kind: "ready", id: read.settings.appId } : { ...read, kind: "faulty" };
  }

  form(origin: string): AppForm {
    const channel = this.#file.variables().WEBHOOK_PROXY_URL;
    return this.#entered ?? suggestedForm(origin, this.#apiUrl, channel, this.#template.public === true);
  }

  /** GitHub shows a private key once, so whatever could keep it from being saved is looked for here. */
  async begin(form: AppForm, redirectUrl: string): Promise<Handover | { problem: string }> {
    this.#entered = { ...form, replace: false };
    const problem = problemOf(form, this.#apiUrl);
    if (problem) return { problem };
    if (!form.replace && hasCredentials(this.#file.variables())) {
      return { problem: "An App is set up already. To register another, confirm that it takes this one's place." };
    }
    const channel = form.delivery === "smee" ? await openChannel(form.channel) : undefined;
    if (channel && "problem" in channel) return channel;
    const begun = { form, channel: channel?.url };
    const unwritable = this.#file.checkWritable(this.#variablesOf(sampleApp, begun));
    if (unwritable) return { problem: unwritable };

    const { organisation, isPublic } = form;
    const manifest = {
      url: `${webOriginOf(this.#apiUrl)}/${organisation}`,
      ...this.#template,
      // An App's name must be unique on all of GitHub.
      name: `${this.#template.name}-${organisation || randomBytes(3).toString("hex")}`.slice(0, NAME_LIMIT),
      public: isPublic,
      hook_attributes: { url: channel?.url ?? webhookUrlAt(form.address) },
      redirect_url: redirectUrl,
    };
    const state = randomBytes(24).toString("base64url");
    this.#begun.set(state, begun);
    return { action: `${appsPageOf(this.#apiUrl, organisation)}/new?state=${state}`, manifest, organisation };
  }

  /** Takes the code of GitHub's redirect, if `state` is known. All other registrations end, so no second App follows. */
  acceptCode(state: string, code: string): boolean {
    const begun = this.#begun.get(state);
    if (!begun || !code) return false;
    this.#begun.clear();
    this.#unsaved = { ...begun, code };
    return true;
  }

  /** Trades the code for the credentials, and saves them. After a problem, which it returns, it can be called again. */
  async saveCredentials(): Promise<string | null> {
    const unsaved = this.#unsaved;
    if (!unsaved) return null;
    try {
      const { apps } = this.#github().rest;
      // GitHub answers this once, and only within an hour.
      unsaved.app ??= newAppSchema.parse((await apps.createFromManifest({ code: unsaved.code })).data);
    } catch (error) {
      if (!refusalOf(error)) {
        const cause = (error as Error).message;
        return `The App exists, but GitHub did not give its credentials: ${cause}. Try again within an hour.`;
      }
      this.#unsaved = null;
      const page = appsPageOf(this.#apiUrl, unsaved.form.organisation);
      return `GitHub no longer accepts its code for the new App. Delete that App at ${page}, and register another.`;
    }
    const problem = this.#file.save(this.#variablesOf(unsaved.app, unsaved), "keep");
    if (problem) return `${problem} The App's credentials are only in memory: leave planfirst running, and try again.`;
    this.#unsaved = null;
    return null;
  }

  /** Null if GitHub refuses these credentials. If it does not answer, the list of the user's Apps will do. */
  async installUrl({ apiUrl, appId, privateKey }: GitHubSettings): Promise<string | null> {
    try {
      const { data } = await this.#github(apiUrl, { appId, privateKey }).rest.apps.getAuthenticated();
      return `${appPageSchema.parse(data).html_url}/installations/new`;
    } catch (error) {
      return rejectsApp(error) ? null : appsPageOf(this.#apiUrl, "");
    }
  }

  #github(apiUrl = this.#apiUrl, credentials?: AppCredentials): Octokit {
    return plainOctokit(apiUrl, credentials, AbortSignal.timeout(ANSWER_WITHIN_MS));
  }

  #variablesOf(app: NewApp, { form, channel }: Registration): Environment {
    const { GITHUB_API_URL, PLANFIRST_OWNERS } = this.#file.variables();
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
}
