import type { App, Attempt, Webhook } from "../github/inspect-app.ts";
import { counted } from "../text/wording.ts";
import { type Finding, failed, ok, orOk, warning } from "./finding.ts";

const PATH = "/api/github/webhooks";

/** GitHub keeps deliveries for three days. */
const RECENT_MS = 3 * 24 * 3_600_000;

const REDELIVERY =
  "A running server asks for failed webhooks again, three times at most. After that, redeliver them under Advanced on the App's settings page.";

type Cause = { likely: string; fix: string; matches(attempt: Attempt): boolean };

const says =
  (pattern: RegExp): Cause["matches"] =>
  ({ status }) =>
    pattern.test(status);
const answered =
  (...codes: number[]): Cause["matches"] =>
  ({ statusCode }) =>
    codes.includes(statusCode);

/** The words come first, because GitHub makes up a status code where it got no answer. */
const causes: Cause[] = [
  {
    matches: says(/certificate|ssl|tls/i),
    likely: "GitHub does not trust the server's certificate",
    fix: "Serve a valid certificate for the webhook URL's host, with its whole chain.",
  },
  {
    matches: says(/timed? ?out/i),
    likely: "no answer came within ten seconds",
    fix: "Check that no firewall drops GitHub's requests, and that the server is neither asleep nor overloaded.",
  },
  {
    matches: (attempt) => says(/connect|resolve/i)(attempt) || answered(0, 502, 504)(attempt),
    likely: "the server was not running, or GitHub cannot reach it",
    fix: "Start the server, and check the webhook URL, HOST and PORT. With no public address, set WEBHOOK_PROXY_URL.",
  },
  {
    matches: answered(400),
    likely: "the signature did not match",
    fix: "Make WEBHOOK_SECRET the same as the secret on the App's settings page, and restart the server.",
  },
  {
    matches: answered(301, 302, 303, 307, 308, 404, 405),
    likely: "the webhook URL leads elsewhere",
    fix: `Give the server's final address, ending in ${PATH}. GitHub follows no redirect.`,
  },
  {
    matches: answered(401, 403, 407, 413, 429),
    likely: "a proxy in front of the server refused the request",
    fix: `Let POST ${PATH} through with no login or rate limit, and with bodies of up to 25 MB.`,
  },
  {
    matches: answered(503),
    likely: "the server was stopping, or could not store the webhook",
    fix: "Check the database and the free disk space, and read the server's log.",
  },
];

const unknownCause: Cause = {
  matches: () => true,
  likely: "something other than planfirst answered",
  fix: "Read the response under Advanced on the App's settings page, and check the webhook URL.",
};

/** No message quotes the URL, since anyone who knows a proxy's channel can read the webhooks. */
export function judgeWebhook(app: App, webhook: Webhook | null, proxyUrl: string | null): Finding[] {
  const where = `under Webhook at ${app.settingsUrl}`;
  const wanted = proxyUrl ? "the value of WEBHOOK_PROXY_URL" : `the server's public address, ending in ${PATH}`;
  if (!webhook?.url || !URL.canParse(webhook.url)) {
    return [failed("The App has no active webhook.", `Tick Active ${where}, and enter ${wanted}.`)];
  }
  const url = new URL(webhook.url);
  const enter = `Enter ${wanted}, ${where}.`;
  const bare = (text: string): string => text.replace(/\/+$/, "");
  return orOk(
    [
      !webhook.hasSecret && failed("The webhook has no secret.", `Enter the value of WEBHOOK_SECRET ${where}.`),
      webhook.isForm &&
        failed("Webhooks are sent as forms, not as JSON.", "Set content_type to json with PATCH /app/hook/config."),
      isLocal(url) &&
        !isLocal(new URL(app.url)) &&
        failed("The webhook URL names this machine, which GitHub cannot reach.", enter),
      proxyUrl !== null &&
        bare(webhook.url) !== bare(proxyUrl) &&
        warning("GitHub does not send webhooks to WEBHOOK_PROXY_URL.", `${enter} Or unset the variable.`),
      proxyUrl === null &&
        !bare(url.pathname).endsWith(PATH) &&
        warning(`The webhook URL does not end in ${PATH}.`, `${enter} If it is a smee channel, set WEBHOOK_PROXY_URL.`),
    ],
    proxyUrl
      ? "Webhooks go to WEBHOOK_PROXY_URL, which accepts them whether or not the server gets them."
      : `Webhooks go to ${url.host}, with a secret.`,
  );
}

/** `attempts` are newest first. Failures that a success has followed are history, and only warn. */
export function judgeDeliveries(attempts: Attempt[], now: number): Finding[] {
  const recent = attempts.filter(({ at }) => now - Date.parse(at) <= RECENT_MS);
  if (recent.length === 0) return [ok("GitHub has sent no webhook in the last three days.")];
  const arrived = new Set(recent.filter(hasArrived).map(({ guid }) => guid));
  const lost = recent.filter(({ guid }) => !arrived.has(guid));

  const findings = [...causes, unknownCause].map((cause) => {
    const failures = lost.filter((attempt) => causeOf(attempt) === cause);
    const [last] = failures;
    if (!last) return false;
    const count = counted(new Set(failures.map(({ guid }) => guid)).size, "webhook");
    const message = `${count} failed, last at ${last.at} with "${last.status}". Likely cause: ${cause.likely}.`;
    return last === recent[0] ? failed(message, cause.fix) : warning(message, `${cause.fix} ${REDELIVERY}`);
  });
  return orOk(findings, "The recent webhooks all arrived.");
}

function hasArrived({ statusCode }: Attempt): boolean {
  return statusCode >= 200 && statusCode < 300;
}

function causeOf(attempt: Attempt): Cause {
  return causes.find((cause) => cause.matches(attempt)) ?? unknownCause;
}

function isLocal({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])$/.test(hostname);
}
