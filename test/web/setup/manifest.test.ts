import { expect, test } from "vitest";
import { appsPageOf } from "../../../src/web/setup/app-form.ts";

test.each([
  ["https://api.github.com", "", "https://github.com/settings/apps"],
  ["https://api.github.com", "acme", "https://github.com/organizations/acme/settings/apps"],
  ["https://api.acme.ghe.com", "", "https://acme.ghe.com/settings/apps"],
  ["https://api.example.com:8443/api/v3", "", "https://api.example.com:8443/settings/apps"],
])("with the API %s, the Apps of %j are at %s", (apiUrl, organisation, page) => {
  expect(appsPageOf(apiUrl, organisation)).toBe(page);
});
