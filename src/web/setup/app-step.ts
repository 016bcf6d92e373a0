import { randomBytes } from "node:crypto";
import type { AppManifest } from "../../config/github-settings.ts";
import type { Environment } from "../../config/variables.ts";
import { convertManifest, type NewApp } from "../../github/registration.ts";
import { type AppForm, problemOf, webhookUrlAt } from "./app-form.ts";
import type { EnvFile } from "./env-file.ts";
import { appsPageOf, buildManifest, type Manifest, webOriginOf } from "./manifest.ts";
import { hasCredentials } from "./needs-setup.ts";
import { openChannel } from "./smee-channel.ts";
import { newToken } from "./tokens.ts";

/** What the browser must post to GitHub. */
export type Handover = { action: string; manifest: Manifest; organisation: string };

type Begun = { form: AppForm; channel: string | undefined };

/** An App that exists on GitHub, and whose credentials are not in `.env` yet. */
type Unsaved = Begun & { code: string; app?: NewApp };

const anyApp: NewApp = { id: 0, owner: "owner", privateKey: "some\nlines", webhookSecret: "secret" };

/** GitHub's manifest flow. Its steps give their problem, or null. */
export class AppStep {
  readonly #file: EnvFile;
  readonly #template: AppManifest;
  readonly #apiUrl: string;
  /** By the `state` that GitHub hands back. */
  readonly #begun = new Map<string, Begun>();
  #unsaved: Unsaved | null = null;

  constructor(file: EnvFile, template: AppManifest, apiUrl: string) {
    this.#file = file;
    this.#template = template;
    this.#apiUrl = apiUrl;
  }

  get isUnsaved(): boolean {
    return this.#unsaved !== null;
  }

  /** GitHub shows a private key once, so whatever could keep it from being saved is looked for here. */
  async begin(form: AppForm, redirectUrl: string): Promise<Handover | { problem: string }> {
    const problem = problemOf(form, this.#apiUrl) ?? this.#overwriteProblem(form);
    if (problem) return { problem };
    const channel = form.delivery === "smee" ? await openChannel(form.channel) : undefined;
    if (channel && "problem" in channel) return channel;
    const begun = { form, channel: channel?.url };
    const unwritable = this.#file.rehearse(this.#variablesOf(anyApp, begun));
    if (unwritable) return { problem: unwritable };

    const { organisation, isPublic } = form;
    const manifest = buildManifest(this.#template, {
      suffix: organisation || randomBytes(3).toString("hex"),
      home: `${webOriginOf(this.#apiUrl)}/${organisation}`,
      webhookUrl: channel?.url ?? webhookUrlAt(form.address),
      isPublic,
      redirectUrl,
    });
    const state = newToken();
    this.#begun.set(state, begun);
    return { action: `${appsPageOf(this.#apiUrl, organisation)}/new?state=${state}`, manifest, organisation };
  }

  /** Takes the code of GitHub's redirect, if `state` is awaited. It ends every wait, so no second App can follow. */
  accept(state: string, code: string): boolean {
    const begun = this.#begun.get(state);
    if (!begun || !code) return false;
    this.#begun.clear();
    this.#unsaved = { ...begun, code };
    return true;
  }

  /** Trades the code for the credentials, and saves them. After a failure it can be called again. */
  async collect(): Promise<string | null> {
    const unsaved = this.#unsaved;
    if (!unsaved) return null;
    if (!unsaved.app) {
      const conversion = await convertManifest(this.#apiUrl, unsaved.code);
      if (conversion.kind === "unanswered") {
        return `The App exists, but GitHub did not give its credentials: ${conversion.cause}. Try again within an hour.`;
      }
      if (conversion.kind === "refused") {
        this.#unsaved = null;
        const page = appsPageOf(this.#apiUrl, unsaved.form.organisation);
        return `GitHub no longer accepts its code for the new App. Delete that App at ${page}, and register another.`;
      }
      unsaved.app = conversion.app;
    }
    const problem = this.#file.save(this.#variablesOf(unsaved.app, unsaved), "keep");
    if (problem) return `${problem} The App's credentials are only in memory: leave planfirst running, and try again.`;
    this.#unsaved = null;
    return null;
  }

  #overwriteProblem({ replace }: AppForm): string | null {
    if (replace || !hasCredentials(this.#file.variables())) return null;
    return "An App is set up already. To register another, confirm that it takes this one's place.";
  }

  #variablesOf(app: NewApp, { form, channel }: Begun): Environment {
    const { GITHUB_API_URL, PLANFIRST_OWNERS } = this.#file.variables();
    return {
      APP_ID: String(app.id),
      PRIVATE_KEY: app.privateKey,
      PRIVATE_KEY_PATH: undefined,
      WEBHOOK_SECRET: app.webhookSecret ?? undefined,
      WEBHOOK_PROXY_URL: channel,
      // The credentials are worthless on another GitHub, so its address is kept even if it came from the shell.
      GITHUB_API_URL,
      // Otherwise any stranger could install a public App, and spend the model's key.
      ...(form.isPublic && { PLANFIRST_OWNERS: PLANFIRST_OWNERS ?? app.owner }),
    };
  }
}
