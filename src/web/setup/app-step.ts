import { randomBytes } from "node:crypto";
import { z } from "zod";
import { type AppManifest, type GitHubSettings, readGitHubSettings } from "../../config/github-settings.ts";
import type { Environment } from "../../config/variables.ts";
import { webOriginOf } from "../../github/addresses.ts";
import { type AppFacts, appFactsOf, readAppFacts } from "../../github/app-facts.ts";
import { type AppCredentials, type Octokit, plainOctokit } from "../../github/client.ts";
import { refusalOf, rejectsApp } from "../../github/errors.ts";
import { CALLBACK_PATH } from "../site/viewers.ts";
import { openChannel } from "../smee.ts";
import { WEBHOOK_PATH } from "../webhook-route.ts";
import { type AppForm, appsPageOf, problemOf, rootOf, suggestedForm } from "./app-form.ts";
import { type EnvFile, hasCredentials, readText } from "./env-file.ts";
import { fingerprint, type Registration } from "./notes.ts";

export type AppStepParts = { file: EnvFile; template: AppManifest; apiUrl: string };

type AppProgress =
  | { kind: "none" }
  /** GitHub has created it, and its credentials could not be fetched or saved yet. */
  | { kind: "unsaved" }
  | { kind: "faulty"; problems: string[] }
  | { kind: "ready"; id: number; facts: AppFacts | null };

/** What the browser must post to GitHub, at `action`. */
export type Handover = {
  action: string;
  manifest: AppManifest & { public: boolean; hook_attributes: { url: string } };
  organisation: string;
};

/** GitHub is told this path, so it holds no token. */
export const RETURN_PATH = "/setup/registered";

const NAME_LIMIT = 34;
const ANSWER_WITHIN_MS = 30_000;
const OPEN_TABS = 5;

type NewApp = z.infer<typeof newAppSchema>;
const newAppSchema = z.looseObject({
  id: z.int(),
  owner: z.object({ login: z.string() }),
  pem: z.string(),
  webhook_secret: z.string().nullable(),
  client_id: z.string(),
  client_secret: z.string(),
});

const sampleApp: NewApp = {
  id: 0,
  owner: { login: "owner" },
  pem: "some\nlines",
  webhook_secret: "secret",
  client_id: "id",
  client_secret: "secret",
};

/** Registers the App through GitHub's manifest flow. Each step is in the file's notes, so a restart loses none. */
export function createAppStep({ file, template, apiUrl }: AppStepParts) {
  let { registrations = [] } = file.notes();
  /** An App that exists on GitHub, and whose credentials are not in `.env` yet. */
  let pending: (Registration & { app?: NewApp }) | undefined = registrations.find(({ code }) => code);
  /** Kept so that a mistake does not cost the rest of the form. */
  let entered: AppForm | undefined;
  let lookedUp: AppFacts | undefined;

  async function progress(): Promise<AppProgress> {
    if (pending) return { kind: "unsaved" };
    const variables = file.variables();
    if (!hasCredentials(variables)) return { kind: "none" };
    const read = readGitHubSettings(variables, readText);
    if (read.kind === "invalid") return { ...read, kind: "faulty" };
    const { appId } = read.settings;
    if (!knownFacts(appId)) await confirm(read.settings);
    return { kind: "ready", id: appId, facts: knownFacts(appId) ?? null };
  }

  function knownFacts(appId: number): AppFacts | undefined {
    return [lookedUp, file.notes().app].find((facts) => facts?.id === appId);
  }

  function currentForm(origin: string): AppForm {
    const { WEBHOOK_PROXY_URL: channel, PLANFIRST_PUBLIC_URL: address } = file.variables();
    const suggested = suggestedForm(origin, apiUrl, channel, template.public === true);
    return entered ?? { ...suggested, address: address ?? suggested.address };
  }

  /** GitHub shows a private key once, so whatever could keep it from being saved is looked for here. */
  async function begin(form: AppForm, origin: string, browser: string): Promise<Handover | { problem: string }> {
    entered = { ...form, replace: false };
    const problem = problemOf(form, apiUrl);
    if (problem) return { problem };
    if (!form.replace && hasCredentials(file.variables())) {
      return { problem: "An App is set up already. To register another, confirm that it takes this one's place." };
    }
    const channel = form.delivery === "smee" ? await openChannel(form.channel) : undefined;
    if (channel && "problem" in channel) return channel;

    const { organisation, isPublic } = form;
    const state = randomBytes(24).toString("base64url");
    const publicUrl = file.variables().PLANFIRST_PUBLIC_URL ?? (channel ? undefined : rootOf(form.address));
    const webhookUrl = channel?.url ?? rootOf(form.address) + WEBHOOK_PATH;
    const begun = {
      proof: fingerprint(state, browser),
      organisation,
      isPublic,
      webhookUrl,
      channel: channel?.url,
      publicUrl,
    };
    registrations = [...registrations, begun].slice(-OPEN_TABS);
    const unwritable = file.checkWritable(variablesOf(sampleApp, begun)) ?? file.save({}, "keep", { registrations });
    if (unwritable) return { problem: unwritable };

    const manifest = {
      url: `${webOriginOf(apiUrl)}/${organisation}`,
      ...template,
      // An App's name must be unique on all of GitHub.
      name: `${template.name}-${organisation || randomBytes(3).toString("hex")}`.slice(0, NAME_LIMIT),
      public: isPublic,
      hook_attributes: { url: webhookUrl },
      redirect_url: origin + RETURN_PATH,
      callback_urls: [(publicUrl ?? origin).replace(/\/+$/, "") + CALLBACK_PATH],
    };
    return { action: `${appsPageOf(apiUrl, organisation)}/new?state=${state}`, manifest, organisation };
  }

  /** Takes the code of GitHub's redirect, if this browser left with `state`. All other registrations end, so no second App follows. */
  function acceptCode(state: string, browser: string, code: string): boolean {
    const begun = registrations.find(({ proof }) => proof === fingerprint(state, browser));
    if (!begun || !code) return false;
    if (pending?.code !== code) pending = { ...begun, code };
    registrations = [{ ...begun, code }];
    file.save({}, "keep", { registrations });
    return true;
  }

  /** Trades the code for the credentials, and saves them. After a problem, which it returns, it can be called again. */
  async function saveCredentials(): Promise<string | null> {
    const unsaved = pending;
    if (!unsaved?.code) return null;
    try {
      const { apps } = octokitFor(apiUrl).rest;
      // GitHub answers this once, and only within an hour.
      unsaved.app ??= newAppSchema.parse((await apps.createFromManifest({ code: unsaved.code })).data);
    } catch (error) {
      if (!refusalOf(error)) {
        const cause = (error as Error).message;
        return `The App exists, but GitHub did not give its credentials: ${cause}. Try again within an hour.`;
      }
      [pending, registrations] = [undefined, []];
      file.save({}, "keep", { registrations });
      const page = appsPageOf(apiUrl, unsaved.organisation);
      return `GitHub no longer accepts its code for the new App. Delete that App at ${page}, and register another.`;
    }
    const notes = { registrations: [], app: appFactsOf(unsaved.app, unsaved.webhookUrl) };
    const problem = file.save(variablesOf(unsaved.app, unsaved), "keep", notes);
    if (problem) return `${problem} The App's credentials are only in memory: leave planfirst running, and try again.`;
    [pending, lookedUp, registrations] = [undefined, undefined, []];
    return null;
  }

  /** Asks GitHub about the App. If it does not answer, what is known already will do. */
  async function confirm(github: GitHubSettings): Promise<AppFacts | { problem: string }> {
    const { appId, privateKey } = github;
    try {
      lookedUp = await readAppFacts(octokitFor(github.apiUrl, { appId, privateKey }));
      return lookedUp;
    } catch (error) {
      if (rejectsApp(error))
        return {
          problem: "GitHub does not accept APP_ID with this private key. Correct them, or register another App.",
        };
      return (
        knownFacts(appId) ?? { problem: "GitHub did not answer, so the App's install link is not known. Try again." }
      );
    }
  }

  function variablesOf(app: NewApp, { isPublic, channel, publicUrl }: Registration): Environment {
    const { GITHUB_API_URL, PLANFIRST_OWNERS } = file.variables();
    return {
      APP_ID: String(app.id),
      PRIVATE_KEY: app.pem,
      PRIVATE_KEY_PATH: undefined,
      WEBHOOK_SECRET: app.webhook_secret ?? undefined,
      WEBHOOK_PROXY_URL: channel,
      GITHUB_CLIENT_ID: app.client_id,
      GITHUB_CLIENT_SECRET: app.client_secret,
      PLANFIRST_PUBLIC_URL: publicUrl,
      // The credentials are worthless on another GitHub, so its address is kept even if it came from the shell.
      GITHUB_API_URL,
      // Otherwise any stranger could install a public App, and spend the model's key.
      ...(isPublic && { PLANFIRST_OWNERS: PLANFIRST_OWNERS ?? app.owner.login }),
    };
  }

  return { progress, currentForm, begin, acceptCode, saveCredentials, confirm };
}

function octokitFor(apiUrl: string, credentials?: AppCredentials): Octokit {
  return plainOctokit(apiUrl, credentials, AbortSignal.timeout(ANSWER_WITHIN_MS));
}
