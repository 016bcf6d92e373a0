import { expect, test } from "vitest";
import { readAppManifest } from "../../src/cli/app-manifest.ts";
import { judgeEvents, judgeInstallations, judgePermissions } from "../../src/doctor/app.ts";
import { told } from "./told.ts";

const manifest = readAppManifest();
const grants = { permissions: manifest.default_permissions, events: manifest.default_events };
const app = { ...grants, url: "APP", settingsUrl: "SETTINGS" };
const changed = (permissions) => ({ permissions: { ...grants.permissions, ...permissions } });
const anInstallation = (facts = {}) => ({ ...grants, owner: "Acme", isOrganisation: true, url: "PAGE", ...facts });

test.each([
  [{}, /^ok/],
  [{ checks: "read" }, /^failed: The App lacks checks: write\. Fix: .*SETTINGS\/permissions/],
  [{ issues: undefined }, /^failed: The App lacks issues: write/],
  [{ workflows: "write", members: "write" }, /^warning: The App has members: write, workflows: write, which is more/],
])("permissions are compared with app.yml by level: %o", (permissions, expected) => {
  expect(told(judgePermissions({ ...app, ...changed(permissions) }, manifest))).toMatch(expected);
});

test("a missing event fails, and a further one does no harm", () => {
  const events = [...grants.events.filter((event) => event !== "issues"), "star"];
  expect(told(judgeEvents({ ...app, events }, manifest))).toMatch(/^failed: The App is not subscribed to issues\. /);
});

test.each([
  ["none", [], null, /^failed: .*not installed anywhere.*APP\/installations\/new/],
  ["none that is served", [{}], ["other"], /^failed: .*PLANFIRST_OWNERS/],
  ["a fault in one that is not served", [{}, { owner: "x", events: [] }], ["acme"], /^ok: .* on Acme\.$/],
  ["the only one suspended", [{ suspended: true }], null, /^failed: .*suspended/],
  ["one of two suspended", [{}, { suspended: true }], null, /^warning: .*suspended/],
  ["a permission not accepted", [changed({ checks: "read" })], null, /^failed: .*accepted checks: write.*PAGE/],
  ["an event not accepted", [{ events: grants.events.slice(1) }], null, /^failed: .*accepted the event check_run\./],
  ["a person's, with no members", [{ ...changed({ members: undefined }), isOrganisation: false }], null, /^ok/],
])("installations: %s", (_, installations, owners, expected) => {
  expect(told(judgeInstallations(app, manifest, installations.map(anInstallation), owners))).toMatch(expected);
});

test("an installation is not blamed for what the App itself lacks", () => {
  const lacking = changed({ checks: undefined });
  expect(told(judgeInstallations({ ...app, ...lacking }, manifest, [anInstallation(lacking)], null))).toMatch(/^ok/);
});

test("an App or installation from before CI was read gets a warning that says what it misses", () => {
  const { actions: _, statuses: __, ...permissions } = grants.permissions;
  const released = { permissions, events: grants.events.filter((event) => event !== "status") };
  const findings = [
    ...judgePermissions({ ...app, ...released }, manifest),
    ...judgeInstallations(app, manifest, [anInstallation(released)], null),
  ];
  const message = expect.stringContaining("cannot read the logs of GitHub Actions or commit statuses");
  expect(findings).toMatchObject([1, 2].map(() => ({ status: "warning", message })));
});
