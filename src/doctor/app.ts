import { z } from "zod";
import type { AppManifest } from "../config/github-settings.ts";
import { isServed, type Owners } from "../config/server-settings.ts";
import { type Octokit, plainOctokit } from "../github/client.ts";
import { ciPermissions } from "../run/ci.ts";
import { type Checks, type Examination, inTime, type Prerequisite } from "./examination.ts";
import { type DoctorFinding, failed, type MaybeFinding, ok, orOk, skipped, warning } from "./finding.ts";
import { judgeGitHubFault } from "./github-fault.ts";
import { skippedFor } from "./settings.ts";
import { judgeDeliveries, judgeWebhook, readDeliveries, readWebhook } from "./webhook.ts";

const LEVELS = [undefined, "read", "write", "admin"];

/** GitHub grants these to an organisation's installation only. */
const ORGANISATION_PERMISSIONS = /^(members$|organization_)/;

/** Without these the app works, but sees less of a repository's CI. */
const OPTIONAL_GRANTS: Record<string, string> = {
  "actions: read": ciPermissions.actions,
  "statuses: read": ciPermissions.statuses,
  status: "commit statuses until the next sweep",
  "the event status": "commit statuses until the next sweep",
};

/** A failure, unless all of the `grants` are optional. */
function lackOf(grants: string[], problem: string, fix: string): MaybeFinding {
  if (grants.length === 0) return false;
  const missed = grants.map((grant) => OPTIONAL_GRANTS[grant]);
  if (missed.includes(undefined)) return failed(problem, fix);
  return warning(`${problem} It works, but cannot read ${missed.slice(0, 2).join(" or ")}.`, fix);
}

/** What an App and an installation both have. */
const shared = { id: z.number(), permissions: z.record(z.string(), z.string()), events: z.array(z.string()) };

/** An enterprise has a slug in place of a login. */
const account = z.object({ login: z.string(), slug: z.string(), type: z.string() }).partial().nullable();

const appSchema = z
  .object({ ...shared, slug: z.string(), html_url: z.url(), owner: account })
  .transform(({ html_url: url, owner, ...app }) => {
    const prefix = owner?.type === "Organization" ? `/organizations/${owner.login}` : "";
    return { ...app, url, settingsUrl: `${new URL(url).origin}${prefix}/settings/apps/${app.slug}` };
  });

export const installationSchema = z
  .object({ ...shared, account, html_url: z.string(), suspended_at: z.string().nullish() })
  .transform(({ account, html_url, suspended_at, ...rest }) => ({
    ...rest,
    owner: account?.login ?? account?.slug ?? "a deleted account",
    isOrganisation: account?.type === "Organization",
    suspended: Boolean(suspended_at),
    url: html_url,
  }));

export type RegisteredApp = z.infer<typeof appSchema>;
type InstallationState = z.infer<typeof installationSchema>;
type Grants = Pick<RegisteredApp, "permissions" | "events">;

export type SignedIn = { app: RegisteredApp; apiUrl: string; asApp(signal: AbortSignal): Octokit };

export const notSignedIn = skipped("This needs credentials that GitHub accepts.");

export async function signIn(examination: Examination): Promise<Prerequisite<SignedIn>> {
  const { credentials } = examination.settings;
  if (credentials.kind === "invalid") return { findings: [skippedFor(credentials.problems)] };
  const { apiUrl, appId, privateKey } = credentials.settings;
  const asApp = (signal: AbortSignal): Octokit => plainOctokit(apiUrl, { appId, privateKey }, signal);
  return inTime(examination, async (signal) => {
    const app = appSchema.parse((await asApp(signal).request("GET /app")).data);
    return { findings: [ok(`GitHub knows the App as ${app.slug}.`)], value: { app, apiUrl, asApp } };
  }).catch((error) => ({ findings: judgeGitHubFault(error) }));
}

export function appChecks(examination: Examination, signingIn: Promise<Prerequisite<SignedIn>>): Checks {
  const { manifest, settings } = examination;
  async function asTheApp(
    look: (app: RegisteredApp, octokit: Octokit) => Promise<DoctorFinding[]>,
  ): Promise<DoctorFinding[]> {
    const { value } = await signingIn;
    if (!value) return [notSignedIn];
    return inTime(examination, (signal) => look(value.app, value.asApp(signal))).catch(judgeGitHubFault);
  }
  return {
    credentials: signingIn.then(({ findings }) => findings),
    permissions: asTheApp(async (app) => judgePermissions(app, manifest)),
    events: asTheApp(async (app) => judgeEvents(app, manifest)),
    installations: asTheApp(async (app, octokit) => {
      const installations = await octokit.paginate("GET /app/installations", { per_page: 100 });
      return judgeInstallations(app, manifest, z.array(installationSchema).parse(installations), settings.owners);
    }),
    webhook: asTheApp(async (app, octokit) => judgeWebhook(app, await readWebhook(octokit), settings.webhookProxyUrl)),
    deliveries: asTheApp(async (_, octokit) => judgeDeliveries(await readDeliveries(octokit), Date.now())),
  };
}

export function judgePermissions(app: RegisteredApp, manifest: AppManifest): DoctorFinding[] {
  const missing = beyond(manifest.default_permissions, app.permissions);
  const excess = beyond(app.permissions, manifest.default_permissions).join(", ");
  const page = `${app.settingsUrl}/permissions`;
  const grant = `Grant that at ${page}. Each installation must then accept it.`;
  const lower = `Lower that to what app.yml lists, at ${page}.`;
  return orOk(
    [
      lackOf(missing, `The App lacks ${missing.join(", ")}.`, grant),
      excess !== "" && warning(`The App has ${excess}, which is more than planfirst needs.`, lower),
    ],
    "The App has those that app.yml lists, and no others.",
  );
}

export function judgeEvents(app: RegisteredApp, manifest: AppManifest): DoctorFinding[] {
  const missing = manifest.default_events.filter((event) => !app.events.includes(event));
  const fix = `Tick each under "Subscribe to events" at ${app.settingsUrl}/permissions.`;
  return orOk(
    [lackOf(missing, `The App is not subscribed to ${missing.join(", ")}.`, fix)],
    "The App is subscribed to those that app.yml lists.",
  );
}

export function judgeInstallations(
  app: RegisteredApp,
  manifest: AppManifest,
  installations: InstallationState[],
  owners: Owners,
): DoctorFinding[] {
  if (installations.length === 0) {
    return [failed("The App is not installed anywhere.", `Install it at ${app.url}/installations/new.`)];
  }
  const served = installations.filter(({ owner }) => isServed(owners, owner));
  if (served.length === 0) {
    const message = `The App is installed on ${accountsOf(installations)} alone, which PLANFIRST_OWNERS does not name.`;
    return [failed(message, "Add the account to PLANFIRST_OWNERS, or unset it.")];
  }
  // Suspending one account of several is how an operator turns it away.
  const judgeSuspension = served.every(({ suspended }) => suspended) ? failed : warning;
  const findings = served.map((each) =>
    each.suspended ? suspension(each, judgeSuspension) : unacceptedGrants(app, manifest, each),
  );
  return orOk(findings, `The App is installed on ${accountsOf(served)}.`);
}

export function suspension({ owner, url }: InstallationState, judge: typeof failed): DoctorFinding {
  const fix = `Unsuspend it at ${url}. If the App's owner suspended it, only they can.`;
  return judge(`The installation on ${owner} is suspended.`, fix);
}

/** What the App itself lacks is left out: no installation can accept it yet. */
export function unacceptedGrants(app: Grants, manifest: AppManifest, installation: InstallationState): MaybeFinding {
  const lacks = ({ permissions, events }: Grants): string[] => [
    ...beyond(manifest.default_permissions, permissions),
    ...manifest.default_events.filter((event) => !events.includes(event)).map((event) => `the event ${event}`),
  ];
  const unaccepted = lacks(installation)
    .filter((grant) => !lacks(app).includes(grant))
    .filter((grant) => installation.isOrganisation || !ORGANISATION_PERMISSIONS.test(grant.split(":")[0] ?? ""));
  return lackOf(
    unaccepted,
    `The installation on ${installation.owner} has not accepted ${unaccepted.join(", ")}.`,
    `An owner of that account must review the App's request at ${installation.url}.`,
  );
}

/** Each permission of `these` that `those` do not reach. */
function beyond(these: Grants["permissions"], those: Grants["permissions"]): string[] {
  return Object.entries(these)
    .filter(([name, level]) => LEVELS.indexOf(level) > LEVELS.indexOf(those[name]))
    .map(([name, level]) => `${name}: ${level}`);
}

function accountsOf(installations: InstallationState[]): string {
  const names = installations.slice(0, 5).map(({ owner }) => owner);
  const others = installations.length - names.length;
  return others > 0 ? `${names.join(", ")} and ${others} more` : names.join(", ");
}
