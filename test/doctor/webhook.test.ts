import { expect, test } from "vitest";
import { judgeDeliveries, judgeWebhook } from "../../src/doctor/webhook.ts";
import { told } from "./told.ts";

const app = { url: "https://github.example/apps/planfirst", settingsUrl: "SETTINGS" };
const webhook = { url: "https://bot.example/api/github/webhooks", secret: "********", content_type: "json" };
const channel = "https://smee.example/private-channel";

test.each([
  [{}, null, /^ok/],
  [{ url: `${channel}/` }, channel, /^ok: .*whether or not the server gets them/],
  [{ url: undefined }, null, /^failed: .*no active webhook/],
  [{ secret: undefined }, null, /^failed: .*WEBHOOK_SECRET/],
  [{ content_type: "form" }, null, /^failed: .*JSON/],
  [{ url: "http://localhost:3000/api/github/webhooks" }, null, /^failed: .*GitHub cannot reach/],
  [{ url: channel }, null, /^warning: .*does not end in \/api\/github\/webhooks/],
  [{}, channel, /^warning: GitHub does not send webhooks to WEBHOOK_PROXY_URL/],
])("the webhook %o, with the proxy %s", (facts, proxyUrl, expected) => {
  const text = told(judgeWebhook(app, { ...webhook, ...facts }, proxyUrl));
  expect(text).toMatch(expected);
  expect(text).not.toContain("private-channel");
});

const now = Date.parse("2030-01-10T00:00:00Z");
const attempt = (guid, statusCode, status = `Invalid HTTP Response: ${statusCode}`, at = "2030-01-09T00:00:00Z") => ({
  guid,
  statusCode,
  status,
  at,
});

test.each([
  [502, "failed to connect to host", "was not running"],
  [504, "timed out", "within ten seconds"],
  [502, "tls: failed to verify certificate", "does not trust"],
  [400, undefined, "WEBHOOK_SECRET"],
  [404, undefined, "leads elsewhere"],
  [403, undefined, "a proxy"],
  [503, undefined, "could not store"],
  [418, undefined, "something other than planfirst"],
])("a delivery that ended in %i, %s, is given its likely cause", (code, status, cause) => {
  expect(told(judgeDeliveries([attempt("a", code, status)], now))).toMatch(new RegExp(`^failed: 1 webhook .*${cause}`));
});

test.each([
  [
    "a later success leaves a warning",
    [attempt("b", 200), attempt("a", 400), attempt("a", 400)],
    /^warning: 1 webhook /,
  ],
  ["a redelivery that arrived clears it", [attempt("a", 200), attempt("a", 400)], /^ok: .*all arrived/],
  ["an old one is forgotten", [attempt("a", 400, "", "2030-01-06T00:00:00Z")], /^ok: .*no webhook/],
])("after a failed delivery, %s", (_, attempts, expected) => {
  expect(told(judgeDeliveries(attempts, now))).toMatch(expected);
});
