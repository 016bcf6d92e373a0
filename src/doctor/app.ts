import type { AppManifest } from "../config/github-settings.ts";
import { isServed, type Owners } from "../config/server-settings.ts";
import type { App, Grants, InstallationState } from "../github/inspect-app.ts";
import { type Finding, failed, orOk, warning } from "./finding.ts";

const LEVELS = [undefined, "read", "write", "admin"];

/** GitHub grants these to an organisation's installation only. */
const ORGANISATION_PERMISSIONS = /^(members$|organization_)/;

export function judgePermissions(app: App, manifest: AppManifest): Finding[] {
  const missing = beyond(manifest.default_permissions, app.permissions);
  const excess = beyond(app.permissions, manifest.default_permissions);
  return orOk(
    [
      missing.length > 0 &&
        failed(
          `The App lacks ${missing.join(", ")}.`,
          `Grant that at ${app.settingsUrl}/permissions. Each installation must then accept it.`,
        ),
      excess.length > 0 &&
        warning(
          `The App has ${excess.join(", ")}, which is more than planfirst needs.`,
          `Lower that to what app.yml lists, at ${app.settingsUrl}/permissions.`,
        ),
    ],
    "The App has those that app.yml lists, and no others.",
  );
}

export function judgeEvents(app: App, manifest: AppManifest): Finding[] {
  const missing = manifest.default_events.filter((event) => !app.events.includes(event));
  const fix = `Tick each under "Subscribe to events" at ${app.settingsUrl}/permissions.`;
  return orOk(
    [missing.length > 0 && failed(`The App is not subscribed to ${missing.join(", ")}.`, fix)],
    "The App is subscribed to those that app.yml lists.",
  );
}

export function judgeInstallations(
  app: App,
  manifest: AppManifest,
  installations: InstallationState[],
  owners: Owners,
): Finding[] {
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
  return orOk(
    served.map((installation) =>
      installation.suspended
        ? suspension(installation, judgeSuspension)
        : unacceptedGrants(app, manifest, installation),
    ),
    `The App is installed on ${accountsOf(served)}.`,
  );
}

export function suspension({ owner, url }: InstallationState, judge: typeof failed): Finding {
  const fix = `Unsuspend it at ${url}. If the App's owner suspended it, only they can.`;
  return judge(`The installation on ${owner} is suspended.`, fix);
}

/** What the App itself lacks is left out: no installation can accept it yet. */
export function unacceptedGrants(app: App, manifest: AppManifest, installation: InstallationState): Finding | false {
  const lacks = ({ permissions, events }: Grants): string[] => [
    ...beyond(manifest.default_permissions, permissions),
    ...manifest.default_events.filter((event) => !events.includes(event)).map((event) => `the event ${event}`),
  ];
  const unaccepted = lacks(installation)
    .filter((grant) => !lacks(app).includes(grant))
    .filter((grant) => installation.isOrganisation || !ORGANISATION_PERMISSIONS.test(grant.split(":")[0] ?? ""));
  return (
    unaccepted.length > 0 &&
    failed(
      `The installation on ${installation.owner} has not accepted ${unaccepted.join(", ")}.`,
      `An owner of that account must review the App's request at ${installation.url}.`,
    )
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
